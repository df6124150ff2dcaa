package dev.lakestream.flink.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.store.CheckedState;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.testing.Fuzz;
import dev.lakestream.testing.Mutations;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.junit.jupiter.api.Test;

class SinkSerializersTest {
  private static final StreamRef STREAM = new StreamRef(StreamId.parse("a.b"), "i");
  private static final String STREAM_HEX = "0003612e62" + "000169";
  private static final UUID NAME = new UUID(1, 2);
  private static final String NAME_HEX = "0000000000000001" + "0000000000000002";

  @Test
  void versionOneKeepsItsBytes() throws IOException {
    PreparedCommit commit = new PreparedCommit(STREAM, "s");
    assertStoredAs(
        new SinkSerializers.ForWriterState(),
        new WriterState(NAME, 7, List.of(STREAM)),
        NAME_HEX + "0000000000000007" + "00000001" + STREAM_HEX);
    assertStoredAs(
        new SinkSerializers.ForCommittable(),
        new Committable(commit, null, true),
        STREAM_HEX + "000173" + "01" + "00");
    assertStoredAs(
        new SinkSerializers.ForCommittable(),
        new Committable(commit, NAME, false),
        STREAM_HEX + "000173" + "00" + "01" + NAME_HEX);
  }

  private static <T> void assertStoredAs(
      SimpleVersionedSerializer<T> serializer, T state, String hex) throws IOException {
    byte[] plain = HexFormat.of().parseHex(hex);
    byte[] sealed = CheckedState.seal(plain);
    assertThat(serializer.serialize(state)).isEqualTo(sealed);
    assertThat(serializer.deserialize(1, sealed)).isEqualTo(state);
    assertThatThrownBy(() -> serializer.deserialize(2, sealed))
        .hasMessageContainingAll("version 2", "Upgrade");
    new Fuzz("Flink sink state", 1, 200)
        .naming("Lakestream sink")
        .guarded()
        .run(sealed, Mutations::once, input -> serializer.deserialize(1, input));
    new Fuzz("Flink sink state, CRC repaired", 1, 200)
        .naming("Lakestream sink")
        .run(
            sealed,
            (valid, random) -> CheckedState.seal(Mutations.several(plain, random)),
            input -> serializer.deserialize(1, input));
  }
}
