package dev.lakestream.internal.wal;

import static dev.lakestream.internal.wal.Batches.assertCorrupt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.wal.WalObject.EntryRange;
import dev.lakestream.internal.wal.WalObject.Section;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class WalObjectTest {
  /** Log 7 has entries on both sides of log 8's. */
  private static final byte[] INTERLEAVED =
      hex(
          "0000001f 00000003"
              + "0000000000000007 02 000205 040206"
              + "0000000000000008 01 020209"
              + "aaaa bbbb cccc");

  @Provide
  Arbitrary<Map<Long, List<WalEntry>>> logs() {
    Arbitrary<WalEntry> entries =
        Combinators.combine(
                Arbitraries.integers().between(1, 300), Arbitraries.integers().greaterOrEqual(1))
            .as((size, count) -> new WalEntry(Batches.bytes(size, 256), count, 0, 0));
    return Arbitraries.maps(
            Arbitraries.longs().greaterOrEqual(0), entries.list().ofMinSize(1).ofMaxSize(5))
        .ofMaxSize(6);
  }

  @Property(seed = "1", tries = 100)
  void sectionsAndTheIndexBlockBothFindEveryEntry(@ForAll("logs") Map<Long, List<WalEntry>> logs) {
    WalObject object = WalObject.of(logs);
    byte[] bytes = object.bytes();
    assertThat(object.sections()).map(Section::logId).containsExactlyElementsOf(logs.keySet());

    int position = bytes.length - object.dataSize();
    for (Section section : object.sections()) {
      assertThat(section.position()).isEqualTo(position);
      assertThat(section.entries()).isEqualTo(logs.get(section.logId()));
      List<EntryRange> ranges = new ArrayList<>();
      for (WalEntry entry : section.entries()) {
        int length = entry.payload().length;
        assertThat(Arrays.copyOfRange(bytes, position, position + length))
            .isEqualTo(entry.payload());
        ranges.add(new EntryRange(position, length, entry.recordCount()));
        position += length;
      }
      assertThat(WalObject.locate(bytes, section.logId())).isEqualTo(ranges);
      assertThat(section.length()).isEqualTo(position - section.position());
      CRC32C crc = new CRC32C();
      crc.update(bytes, section.position(), section.length());
      assertThat(section.crc32c()).isEqualTo((int) crc.getValue());
    }
    assertThat(position).isEqualTo(bytes.length);
  }

  @Example
  void writesUrsasLayoutAndLeavesOutEmptyLogs() {
    Map<Long, List<WalEntry>> logs = new LinkedHashMap<>();
    logs.put(9L, List.of());
    logs.put(7L, List.of(new WalEntry(hex("abcd"), 300, 0, 0)));
    assertThat(WalObject.of(logs).bytes())
        .isEqualTo(hex("00000011 00000003 0000000000000007 01 00 02 ac02 abcd"));
  }

  @Example
  void locatesEntriesThatAreNotAdjacent() {
    assertThat(WalObject.locate(INTERLEAVED, 7))
        .containsExactly(new EntryRange(35, 2, 5), new EntryRange(39, 2, 6));
    assertCorrupt(() -> WalObject.locate(INTERLEAVED, 9), "no entries of log 9");
  }

  @Example
  void refusesAnObjectOfTheWrongLength() {
    for (int length = 0; length < INTERLEAVED.length + 3; length++) {
      byte[] resized = Arrays.copyOf(INTERLEAVED, length);
      if (length != INTERLEAVED.length) {
        assertCorrupt(() -> WalObject.locate(resized, 7), "the WAL object");
      }
    }
  }

  @Example
  void noBitFlipPointsALogAtOtherBytes() {
    for (int bit = 0; bit < INTERLEAVED.length * 8; bit++) {
      try {
        List<EntryRange> ranges = WalObject.locate(Batches.flip(INTERLEAVED, bit), 7);
        assertThat(ranges).map(EntryRange::position).containsExactly(35, 39);
        assertThat(ranges).map(EntryRange::length).containsExactly(2, 2);
      } catch (LakestreamException e) {
        assertThat(e.kind()).isEqualTo(LakestreamException.Kind.CORRUPT);
      }
    }
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }
}
