package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.wal.Compression;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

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

  /** Where appends go: to the object store, or to BookKeeper. */
  public enum WalProfile {
    COST,
    LATENCY
  }

  /** The tables that the compacted files can be committed to. */
  public enum TableKind {
    ICEBERG,
    DELTA
  }

  public static final Option<Integer> PARTITIONS =
      Option.integer("partitions", 4, 1, Limit.PARTITIONS.most())
          .describedAs(
              "Up to a [limit](limits.md). It can be raised, unless the stream has a primary key, and never lowered.");
  public static final Option<Format> FORMAT =
      Option.choice("format", Format.JSON)
          .describedAs(
              "`json`, `avro`, `protobuf`, or `raw`: one BYTES or STRING column that is the value itself. Fixed at creation.");
  public static final Option<Optional<String>> SCHEMA =
      new Option<>("schema", "", "the text of a schema", text -> text)
          .optional()
          .describedAs(
              "The producers' own Avro schema, .proto text or JSON Schema, which then gives the columns. Fixed at creation.");
  public static final Option<Optional<String>> SUBJECT =
      new Option<>("subject", "", "the name of a subject, or auto", text -> text)
          .optional()
          .describedAs(
              "The [schema registry](registry.md)'s subject that gives the columns and the format. `auto` is the stream's name and `-value`. Fixed at creation.");
  public static final Option<Optional<String>> SCHEMA_MESSAGE =
      new Option<>("schema.message", "", "the name of a message", text -> text)
          .optional()
          .describedAs(
              "Which message of a Protobuf `schema` or `subject` the records are. By default, its first. Fixed at creation.");
  public static final Option<List<String>> KEY_FIELDS =
      Option.names("key.fields")
          .describedAs(
              "The columns that SQL writers encode as the key, separated by `;`. Keys pick partitions as in Kafka (murmur2). Fixed at creation.");
  public static final Option<List<String>> PRIMARY_KEY =
      Option.names("primary-key")
          .describedAs(
              "Key fields whose latest record is the row that queries see. `PRIMARY KEY` sets it. Fixed at creation.");
  public static final Option<BadRecords> BAD_RECORDS =
      Option.choice("bad-records", BadRecords.DEAD_LETTER)
          .describedAs(
              "`fail` makes typed reads and compaction stop at a record that does not fit the columns.");
  public static final Option<Replay> REPLAY =
      Option.choice("replay", Replay.EXACT)
          .describedAs(
              "`logical` keeps no second copy of values that we would encode differently. Their bytes then change on compaction, and undeclared fields are lost. Fixed at creation.");
  public static final Option<Compression> COMPRESSION =
      Option.choice("wal.compression", Compression.LZ4).describedAs("`lz4` or `zstd`.");
  public static final Option<WalProfile> WAL_PROFILE =
      Option.choice("wal.profile", WalProfile.COST)
          .describedAs(
              "`latency` [appends to BookKeeper](low-latency.md). If it is not set, the namespace's property of this name counts.");
  public static final Option<Set<TableKind>> TABLE_FORMATS =
      Option.choices("table.formats", TableKind.ICEBERG)
          .describedAs(
              "`iceberg`, `delta`, `iceberg,delta` or `none`. A format that is added later is filled from the files that exist; one that is taken out loses its tables.");
  public static final Option<Duration> FRESHNESS =
      Option.duration("table.freshness", "1 min")
          .describedAs("How old a record should be at most when it reaches the table.");
  public static final Option<Long> TARGET_FILE_SIZE =
      Option.bytes("table.target-file-size", "128 MB")
          .describedAs(
              "A backlog is cut into files of about this size, and smaller files are merged toward it.");

  public static final Option<Optional<Duration>> RETENTION =
      Option.duration("retention", "")
          .optional()
          .describedAs(
              "How long after its append a compacted record is trimmed from the stream. By default, never.");
  public static final Option<Optional<Long>> RETENTION_BYTES =
      Option.bytes("retention.bytes", "")
          .optional()
          .describedAs(
              "How many stored bytes each partition keeps at least, before its oldest files are trimmed. By default, all.");
  public static final Option<Duration> RETENTION_GRACE =
      Option.duration("retention.grace-period", "1 h")
          .describedAs("How long reads that have begun can still see what retention trims.");
  public static final Option<Optional<Duration>> TABLE_RETENTION =
      Option.duration("table.retention", "")
          .optional()
          .describedAs(
              "How long after its last append a file leaves the tables. By default, never. A file is deleted only once it has left both stream and tables.");

  public static final Option<Duration> SNAPSHOT_RETENTION =
      Option.duration("table.snapshot-retention", "1 h")
          .describedAs("How far back the tables keep their snapshots, and the files of those.");

  public static final List<Option<?>> ALL =
      List.of(
          PARTITIONS,
          FORMAT,
          SCHEMA,
          SUBJECT,
          SCHEMA_MESSAGE,
          KEY_FIELDS,
          PRIMARY_KEY,
          BAD_RECORDS,
          REPLAY,
          COMPRESSION,
          WAL_PROFILE,
          TABLE_FORMATS,
          FRESHNESS,
          TARGET_FILE_SIZE,
          RETENTION,
          RETENTION_BYTES,
          RETENTION_GRACE,
          TABLE_RETENTION,
          SNAPSHOT_RETENTION);
  public static final List<String> KEYS = ALL.stream().map(Option::key).toList();

  // Stored records and keys were encoded by these.
  private static final List<Option<?>> FIXED =
      List.of(FORMAT, SCHEMA, SUBJECT, SCHEMA_MESSAGE, KEY_FIELDS, PRIMARY_KEY, REPLAY);

  private StreamOptions() {}

  /** Whether a stream with these options has columns without declaring any. */
  public static boolean giveColumns(Map<String, String> options) {
    return SCHEMA.get(options).isPresent() || SUBJECT.get(options).isPresent();
  }

  /** Fails if a key is neither a copy's nor one of the known ones. */
  public static void checkKeys(Collection<String> keys, Collection<String> known, String owner) {
    Option.checkKnown(
        keys.stream().filter(key -> !CopyPolicy.isKey(key)).toList(),
        Stream.concat(known.stream(), Stream.of(CopyPolicy.PREFIX + "NAME.*")).toList(),
        owner);
  }

  static void check(StreamId stream, Map<String, String> options, StreamSchema schema) {
    checkKeys(options.keySet(), KEYS, "stream " + stream);
    CopyPolicy.checkAll(options);
    checkValues(stream, options, schema);
  }

  /** Passes over options that it does not know, which a later release may have set. */
  static void checkValues(StreamId stream, Map<String, String> options, StreamSchema schema) {
    ALL.forEach(option -> option.get(options));
    FORMAT.get(options).checkColumns(schema.columns());
    checkNames(stream, KEY_FIELDS, options, schema);
    checkNames(stream, PRIMARY_KEY, options, schema);
    if (!PRIMARY_KEY.get(options).isEmpty()) {
      checkPrimaryKey(stream, options, schema);
    }
  }

  /** The columns with those of the primary key made NOT NULL, as SQL makes them. */
  static List<Column> requireKey(List<Column> columns, Map<String, String> options) {
    List<String> key = PRIMARY_KEY.get(options);
    return columns.stream()
        .map(
            c ->
                key.contains(c.name())
                    ? new Column(c.id(), c.name(), c.type(), false, c.comment())
                    : c)
        .toList();
  }

  private static void checkNames(
      StreamId stream,
      Option<List<String>> option,
      Map<String, String> options,
      StreamSchema schema) {
    List<String> names = option.get(options);
    for (String name : names) {
      if (schema.findColumn(name).isEmpty() || Collections.frequency(names, name) > 1) {
        throw INVALID.error(
            "Cannot use '%s' in option '%s' of stream %s. Name each key column once; the columns are: %s.",
            name, option.key(), stream, Column.toSql(schema.columns()));
      }
    }
  }

  private static void checkPrimaryKey(
      StreamId stream, Map<String, String> options, StreamSchema schema) {
    List<String> key = PRIMARY_KEY.get(options);
    if (FORMAT.get(options) == Format.RAW) {
      throw INVALID.error(
          "Cannot give stream %s a primary key: its format is raw. Use another format.", stream);
    }
    if (options.containsKey(KEY_FIELDS.key()) && !KEY_FIELDS.get(options).equals(key)) {
      throw INVALID.error(
          "Option 'key.fields' of stream %s differs from its primary key, which is what records are keyed by. Remove the option.",
          stream);
    }
    for (String name : key) {
      if (!schema.findColumn(name).orElseThrow().type().children().isEmpty()) {
        throw INVALID.error(
            "Cannot use the nested column '%s' in the primary key of stream %s. Use columns of simple types.",
            name, stream);
      }
    }
  }

  static void checkColumnChange(StreamDescriptor stream, List<Column> after) {
    stream.option(FORMAT).checkColumns(after);
    for (Column key : stream.keyColumns()) {
      if (after.stream()
          .noneMatch(
              c ->
                  c.equals(
                      new Column(key.id(), key.name(), key.type(), key.nullable(), c.comment())))) {
        throw INVALID.error(
            "Column '%s' is part of the records' keys, and a change would move keys to other partitions. Copy the stream to a new one instead.",
            key.name());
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
    if (!PRIMARY_KEY.get(after).isEmpty() && PARTITIONS.get(after) > PARTITIONS.get(before)) {
      throw INVALID.error(
          "Cannot add partitions to stream %s: it has a primary key, and keys would move away from their earlier records. Copy it to a stream with more partitions.",
          stream);
    }
    if (PARTITIONS.get(after) < PARTITIONS.get(before)) {
      throw INVALID.error(
          "Cannot reduce stream %s from %d partitions to %d: their records would be lost. Create another stream.",
          stream, PARTITIONS.get(before), PARTITIONS.get(after));
    }
  }
}
