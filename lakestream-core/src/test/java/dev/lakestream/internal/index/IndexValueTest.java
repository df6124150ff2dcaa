package dev.lakestream.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.LakestreamException.Kind;
import dev.lakestream.internal.index.IndexValue.FileType;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class IndexValueTest {
  private static final IndexValue VALUE =
      new IndexValue("w", FileType.RAW, false, 205, 9, 10, -1, 3, List.of(3, 5, 205), Map.of());
  private static final String VALUE_HEX =
      "0803 120177 1800 2000 28cd01 3009 380a 40ffffffffffffffffff01 4803"
          + " 5212 0801 100c 1a0c 00000003 00000000 81488283";

  @Provide
  Arbitrary<IndexValue> values() {
    Arbitrary<String> text = Arbitraries.strings().withChars("a/é世\0").ofMaxLength(150);
    return Combinators.combine(
            text,
            Arbitraries.of(FileType.class),
            Arbitraries.of(true, false),
            Arbitraries.integers().between(1, 1 << 22).list().ofMinSize(1).ofMaxSize(300),
            Arbitraries.longs().greaterOrEqual(0),
            Arbitraries.longs(),
            Arbitraries.longs(),
            Arbitraries.maps(text, text).ofMaxSize(4))
        .as(
            (location, type, singleLog, counts, bytes, fileSize, offset, extras) -> {
              Integer[] totals = counts.toArray(Integer[]::new);
              Arrays.parallelPrefix(totals, Integer::sum);
              return new IndexValue(
                  location,
                  type,
                  singleLog,
                  totals[totals.length - 1],
                  bytes,
                  fileSize,
                  offset,
                  totals.length,
                  totals.length == 1 ? List.of() : List.of(totals),
                  extras);
            });
  }

  @Property(seed = "1", tries = 300)
  void roundTrips(@ForAll("values") IndexValue value) {
    assertThat(IndexValue.parse(value.toBytes())).isEqualTo(value);
  }

  @Example
  void writesEveryFieldInOrderAndExtrasByKey() {
    assertThat(VALUE.toBytes()).isEqualTo(hex(VALUE_HEX));
    IndexValue value =
        VALUE.withExtras(Map.of("old", "")).withExtras(Map.of("c", "3", "a", "1", "b", "2"));
    assertThat(value.toBytes())
        .isEqualTo(hex(VALUE_HEX + "5a060a0161120131 5a060a0162120132 5a060a0163120133"));
  }

  @Example
  void skipsUnknownFields() {
    String unknown = "60ff01 690102030405060708 7202abcd 7d01020304 900201";
    assertThat(IndexValue.parse(hex(unknown + VALUE_HEX + unknown))).isEqualTo(VALUE);
  }

  @Example
  void namesWhatIsWrong() {
    assertCorrupt(hex(VALUE_HEX.replace("0803 ", "0802 ")), "version 2");
    assertCorrupt(hex(VALUE_HEX.replace("1800", "")), "lacks field 3");
    assertCorrupt(hex(VALUE_HEX.replace("1800", "1802")), "file type 2");
    assertCorrupt(hex(VALUE_HEX.replace("4803", "4802")), "3 entry offsets for 2 entries");
    assertCorrupt(hex(VALUE_HEX.replace("28cd01", "28cc01")), "do not rise to 204");
    assertCorrupt(hex(VALUE_HEX.replace("1a0c 00", "1a0c 7f")), "impossible count");
    assertCorrupt(hex(VALUE_HEX + "5a030a0161"), "lacks its key or its value");
    assertCorrupt(hex(VALUE_HEX + "5a060a0161120131".repeat(2)), "'a' twice");
  }

  @Example
  void refusesTheStringVersionsByName() {
    String first = "00000000000000000002-00000000000000000090-location-4";
    Map.of(first, "version 1", first + "-RAW", "version 2")
        .forEach(
            (text, name) ->
                assertThatExceptionOfType(LakestreamException.class)
                    .isThrownBy(() -> IndexValue.parse(text.getBytes(UTF_8)))
                    .withMessageContaining(name)
                    .returns(Kind.INVALID, LakestreamException::kind));
  }

  @Example
  void everyTruncationIsReported() {
    byte[] bytes = VALUE.toBytes();
    for (int length = 0; length < bytes.length; length++) {
      assertCorrupt(Arrays.copyOf(bytes, length), "the index value");
    }
  }

  /** A value has no checksum, so a flip may make another sound value. */
  @Example
  void aBitFlipFailsInNoOtherWay() {
    List<Integer> totals = IntStream.rangeClosed(1, 170).mapToObj(i -> i * i).toList();
    byte[] bytes =
        new IndexValue("w", FileType.RAW, true, 170 * 170, 9, 9, -1, 170, totals, Map.of("k", "v"))
            .toBytes();
    for (int bit = 0; bit < bytes.length * 8; bit++) {
      byte[] flipped = bytes.clone();
      flipped[bit / 8] ^= (byte) (1 << (bit % 8));
      try {
        assertThat(IndexValue.parse(flipped).recordCount()).isEqualTo(170 * 170);
      } catch (LakestreamException e) {
        assertThat(e.kind())
            .isEqualTo(
                e.getMessage().contains("Upgrade")
                    ? LakestreamException.Kind.INVALID
                    : LakestreamException.Kind.CORRUPT);
      }
    }
  }

  private static void assertCorrupt(byte[] bytes, String cause) {
    assertThatExceptionOfType(LakestreamException.class)
        .isThrownBy(() -> IndexValue.parse(bytes))
        .withMessageContaining(cause)
        .returns(Kind.CORRUPT, LakestreamException::kind);
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }
}
