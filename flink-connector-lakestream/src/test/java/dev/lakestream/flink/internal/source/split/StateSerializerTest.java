package dev.lakestream.flink.internal.source.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.CheckedState;
import dev.lakestream.testing.Fuzz;
import dev.lakestream.testing.Mutations;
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
    byte[] plain = HexFormat.of().parseHex(hex);
    byte[] sealed = CheckedState.seal(plain);
    assertThat(serializer.getVersion()).isEqualTo(1);
    assertThat(serializer.serialize(state)).isEqualTo(sealed);
    assertThat(serializer.deserialize(1, sealed)).isEqualTo(state);
    assertThatThrownBy(() -> serializer.deserialize(2, sealed))
        .hasMessageContainingAll("version 2", "Upgrade");
    new Fuzz("Flink source state", 1, 200)
        .naming("Lakestream source")
        .guarded()
        .run(sealed, Mutations::once, input -> serializer.deserialize(1, input));
    new Fuzz("Flink source state, CRC repaired", 1, 200)
        .naming("Lakestream source")
        .run(
            sealed,
            (valid, random) -> CheckedState.seal(Mutations.several(plain, random)),
            input -> serializer.deserialize(1, input));
  }

  @Test
  void versionOneKeepsItsBytesAndOthersAreRefusedByNumber() throws IOException {
    assertStoredAs(StateSerializer.SPLIT, SPLIT, SPLIT_HEX);
    assertStoredAs(StateSerializer.ENUMERATOR, STATE, STATE_HEX);
  }

  @Test
  void aDamagedCountAllocatesNothing() {
    byte[] stored =
        CheckedState.seal(HexFormat.of().parseHex("00000001" + STREAM_HEX + "7fffffff"));
    assertThatThrownBy(() -> StateSerializer.ENUMERATOR.deserialize(1, stored))
        .hasMessageContaining("damaged");
  }
}
