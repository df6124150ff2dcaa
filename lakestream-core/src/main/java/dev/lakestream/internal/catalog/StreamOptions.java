package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.wal.Compression;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The options of a stream and of its table. */
public final class StreamOptions {
  /** What becomes of a record that does not fit the columns. */
  public enum BadRecords {
    DEAD_LETTER,
    FAIL
  }

  /** Whether compaction keeps a value's own bytes where encoding its row would give others. */
  public enum Replay {
    EXACT,
    LOGICAL
  }

  /** The table that the compacted files are committed to. */
  public enum TableFormats {
    ICEBERG,
    NONE
  }

  public static final Option<Integer> PARTITIONS = Option.integer("partitions", 4, 1, 10_000);
  public static final Option<Format> FORMAT = Option.choice("format", Format.JSON);
  public static final Option<List<String>> KEY_FIELDS = Option.names("key.fields");
  public static final Option<BadRecords> BAD_RECORDS =
      Option.choice("bad-records", BadRecords.DEAD_LETTER);
  public static final Option<Replay> REPLAY = Option.choice("replay", Replay.EXACT);
  public static final Option<Compression> COMPRESSION =
      Option.choice("wal.compression", Compression.LZ4);
  public static final Option<TableFormats> TABLE_FORMATS =
      Option.choice("table.formats", TableFormats.ICEBERG);
  public static final Option<Duration> FRESHNESS = Option.duration("table.freshness", "1 min");
  public static final Option<Long> TARGET_FILE_SIZE =
      Option.bytes("table.target-file-size", "128 MB");

  public static final List<Option<?>> ALL =
      List.of(
          PARTITIONS,
          FORMAT,
          KEY_FIELDS,
          BAD_RECORDS,
          REPLAY,
          COMPRESSION,
          TABLE_FORMATS,
          FRESHNESS,
          TARGET_FILE_SIZE);
  public static final List<String> KEYS = ALL.stream().map(Option::key).toList();

  // Stored records and keys were encoded by these.
  private static final List<Option<?>> FIXED = List.of(FORMAT, KEY_FIELDS, REPLAY);

  private StreamOptions() {}

  static void check(StreamId stream, Map<String, String> options, StreamSchema schema) {
    Option.checkKnown(options.keySet(), KEYS, "stream " + stream);
    ALL.forEach(option -> option.get(options));
    FORMAT.get(options).checkColumns(schema.columns());
    List<String> keyFields = KEY_FIELDS.get(options);
    for (String name : keyFields) {
      if (schema.findColumn(name).isEmpty() || Collections.frequency(keyFields, name) > 1) {
        throw INVALID.error(
            "Cannot use '%s' in option 'key.fields' of stream %s. Name each key column once; the columns are: %s.",
            name, stream, Column.toSql(schema.columns()));
      }
    }
  }

  static void checkChange(StreamId stream, Map<String, String> before, Map<String, String> after) {
    for (Option<?> option : FIXED) {
      if (!option.get(before).equals(option.get(after))) {
        throw INVALID.error(
            "Cannot change option '%s' of stream %s: it is fixed at creation. Create another stream.",
            option.key(), stream);
      }
    }
    if (PARTITIONS.get(after) < PARTITIONS.get(before)) {
      throw INVALID.error(
          "Cannot reduce stream %s from %d partitions to %d: their records would be lost. Create another stream.",
          stream, PARTITIONS.get(before), PARTITIONS.get(after));
    }
  }
}
