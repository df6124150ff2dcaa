package dev.lakestream.flink.internal.source.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.log.LogRef;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StateSerializerTest {
  private static final PartitionSplit SPLIT =
      new PartitionSplit(new LogRef(StreamId.parse("ä.a.b"), 3, 17), "one", 5, 9);
  private static final EnumeratorState STATE =
      new EnumeratorState(Map.of(SPLIT.stream(), Set.of(3, 1)), List.of(SPLIT));

  private static final String STREAM_HEX = "0006c3a42e612e62" + "00036f6e65";
  private static final String SPLIT_HEX =
      STREAM_HEX + "00000003" + "0000000000000011" + "0000000000000005" + "0000000000000009";
  private static final String STATE_HEX =
      "00000001" + STREAM_HEX + "00000002" + "00000001" + "00000003" + "00000001" + SPLIT_HEX;

  private static <S> void assertStoredAs(StateSerializer<S> serializer, S state, String hex)
      throws IOException {
    byte[] stored = HexFormat.of().parseHex(hex);
    assertThat(serializer.getVersion()).isEqualTo(1);
    assertThat(serializer.serialize(state)).isEqualTo(stored);
    assertThat(serializer.deserialize(1, stored)).isEqualTo(state);
    assertThatThrownBy(() -> serializer.deserialize(2, stored)).hasMessageContaining("version 2");
  }

  @Test
  void versionOneKeepsItsBytesAndOthersAreRefusedByNumber() throws IOException {
    assertStoredAs(StateSerializer.SPLIT, SPLIT, SPLIT_HEX);
    assertStoredAs(StateSerializer.ENUMERATOR, STATE, STATE_HEX);
  }

  @Test
  void aDamagedCountAllocatesNothing() {
    byte[] stored = HexFormat.of().parseHex("00000001" + STREAM_HEX + "7fffffff");
    assertThatThrownBy(() -> StateSerializer.ENUMERATOR.deserialize(1, stored))
        .isInstanceOf(IOException.class);
  }
}
