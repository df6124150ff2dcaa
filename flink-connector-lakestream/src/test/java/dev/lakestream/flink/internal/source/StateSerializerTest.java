package dev.lakestream.flink.internal.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.log.LogRef;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StateSerializerTest {
  private static final PartitionSplit SPLIT =
      new PartitionSplit(new LogRef(StreamId.parse("läden.a.b"), 3, 17), "first", 5, 9);

  @Test
  void stateComesBackWhole() throws IOException {
    EnumeratorState state = new EnumeratorState(Map.of(SPLIT.stream(), 4), List.of(SPLIT));
    StateSerializer<EnumeratorState> serializer = StateSerializer.ENUMERATOR;
    assertThat(serializer.deserialize(serializer.getVersion(), serializer.serialize(state)))
        .isEqualTo(state);
  }

  @Test
  void aNewerVersionIsRefusedByName() throws IOException {
    byte[] stored = StateSerializer.SPLIT.serialize(SPLIT);
    assertThatThrownBy(() -> StateSerializer.SPLIT.deserialize(2, stored))
        .hasMessageContaining("version 2");
  }
}
