package dev.lakestream.internal.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.Needs;
import dev.lakestream.internal.codec.base.Spelling;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.Vectors;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;

/** Holds the quick decoder to the general one, and its verdicts to the encoder. */
@PropertyDefaults(shrinking = ShrinkingMode.OFF)
class QuickDecoderTest {
  @Property(seed = "1", tries = 500)
  void agreesOnProducersSpellingsAndOnDamage(@ForAll long seed) {
    Random random = new Random(seed);
    List<Column> columns = RandomRows.columns(random);
    Decoders decoders = new Decoders(columns, random.nextLong());
    for (int i = 0; i < 20; i++) {
      Producer producer = new Producer(random, 4 << random.nextInt(7));
      byte[] record = producer.record(columns);
      decoders.compare(record, record.length);
      // What is cut off stays behind the end, where it must not be seen.
      decoders.compare(record, random.nextInt(record.length));
      for (int copy = 0; copy < 3; copy++) {
        byte[] damaged = producer.damaged(record);
        decoders.compare(damaged, damaged.length);
      }
    }
  }

  @Property(seed = "2", tries = 200)
  void takesAllThatTheEncoderWrites(@ForAll long seed) {
    Random random = new Random(seed);
    List<Column> columns = RandomRows.columns(random);
    StructVector rows = RandomRows.rows(columns, 10, random);
    Decoders decoders = new Decoders(columns, random.nextLong());
    for (int row = 0; row < rows.size(); row++) {
      byte[] record = decoders.encode(rows, row);
      assertThat(decoders.compare(record, record.length)).isEqualTo(Spelling.SAME);
    }
  }

  @Example
  void givesWayOnlyForRareSpellings() {
    Decoders decoders =
        new Decoders(ColumnParser.parse("id INT, a_name_longer_than_two_words TIMESTAMP(3)"), 1);
    assertThat(
            List.of(
                "{\"id\": 1, \"a_name_longer_than_two_words\": \"2026-01-31T00:00:00.500\"}\n",
                "{\"a_name_longer_than_two_words\":null,\"id\":1}",
                "{\"id\":1,\"a_name_longer_than_two_wordz\":null}",
                "{\"more\":{\"a\":[1.5e3,\"é\\n\",true]},\"id\":\"1\"}",
                "{}"))
        .extracting(decoders::compare)
        .containsOnly(Spelling.DIFFERENT);
    assertThat(
            List.of(
                "{\"ID\":1}",
                "\ufeff{}",
                "{\"more\":" + "[".repeat(500) + "]".repeat(500) + "}",
                "{\"more\":" + "[".repeat(50_000) + "]".repeat(50_000) + "}"))
        .extracting(decoders::compare)
        .containsOnlyNulls();
  }

  /** The general decoder, a quick one that is asked for all, and one that is asked for less. */
  private static final class Decoders {
    private final List<Column> columns;
    private final JsonCodec general;
    private final QuickDecoder quick;
    private final Needs less;
    private final StructVector quickRows;
    private final StructVector lesserRows;

    Decoders(List<Column> columns, long unread) {
      this.columns = columns;
      general = new JsonCodec(columns);
      quick = new QuickDecoder(columns);
      less = new Needs(BitSet.valueOf(new long[] {unread}), false);
      quickRows = StructVector.of(columns, 0);
      lesserRows = StructVector.of(columns, 0);
    }

    Spelling compare(String record) {
      byte[] bytes = record.getBytes(UTF_8);
      return compare(bytes, bytes.length);
    }

    /** Returns the quick decoder's verdict, which is null if it gave way. */
    Spelling compare(byte[] bytes, int length) {
      byte[] data = new byte[1 + bytes.length];
      System.arraycopy(bytes, 0, data, 1, bytes.length);
      String shown = new String(bytes, 0, length, UTF_8) + " as " + columns;
      int row = quickRows.size();
      long sizeBefore = quickRows.sizeInBytes();
      Spelling verdict = quick.decode(data, 1, length, quickRows, Needs.VALUES_AND_SPELLING);
      assertThat(quick.decode(data, 1, length, lesserRows, less))
          .as("%s", shown)
          .isEqualTo(verdict == null ? null : Spelling.UNKNOWN);
      if (verdict == null) {
        assertThat(quickRows.size()).isEqualTo(row);
        assertThat(quickRows.sizeInBytes()).isEqualTo(sizeBefore);
        return null;
      }
      StructVector expected = StructVector.of(columns, 1);
      try {
        general.decodeGenerally(data, 1, length, expected);
      } catch (Misfit misfit) {
        throw new AssertionError("Took " + shown + ", but " + misfit.describe(), misfit);
      }
      assertThat(Vectors.toJava(quickRows, row))
          .as("%s", shown)
          .isEqualTo(Vectors.toJava(expected, 0));
      boolean same = Arrays.equals(encode(expected, 0), Arrays.copyOf(bytes, length));
      assertThat(verdict).as("%s", shown).isEqualTo(same ? Spelling.SAME : Spelling.DIFFERENT);
      for (int i = 0; i < columns.size(); i++) {
        assertThat(lesserRows.field(i).isNull(row)).isEqualTo(expected.field(i).isNull(0));
        if (!less.unread().get(i)) {
          assertThat(Vectors.toJava(lesserRows.field(i), row))
              .isEqualTo(Vectors.toJava(expected.field(i), 0));
        }
      }
      return verdict;
    }

    byte[] encode(StructVector rows, int row) {
      ByteBuilder out = new ByteBuilder(0);
      general.encode(rows, row, out);
      return out.toArray();
    }
  }
}
