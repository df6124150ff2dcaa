package dev.lakestream.internal.copy;

import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.parquet.PageCompression;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** The options of a copy, without the {@code copy.NAME.} that each key starts with. */
public final class CopyOptions {
  /** What a copy makes of records. The names are stored. */
  public enum Mode {
    APPEND,
    UPSERT,
    CDC
  }

  /** What becomes of a record that a copy cannot take. */
  public enum OnError {
    DEAD_LETTER,
    SUSPEND,
    SKIP,
    LOG
  }

  /** The changes that a stream's columns can undergo. */
  public enum ColumnChange {
    ADD,
    DROP,
    RENAME,
    REORDER,
    WIDEN,
    RELAX
  }

  /** What the keys of a target table's own properties start with. */
  public static final String PROPERTIES = "properties.";

  public static final Option<Optional<String>> TARGET =
      word("target")
          .describedAs(
              "`iceberg`, `delta`, `clickhouse`, `opensearch`, or the name of a target of your own. Required.");

  public static final Option<Optional<String>> CONNECTION =
      word("connection")
          .describedAs(
              "Which of the job's connections to use. By default, the one named like the target.");

  public static final Option<TableTemplate> TABLE =
      new Option<>("table", "{stream.name}_{copy.name}", TableTemplate.EXPECTED, TableTemplate::new)
          .describedAs(
              "`name`, or `namespace.name`. It may hold `{stream.namespace}`, `{stream.name}`, `{stream.property.KEY}` and `{copy.name}`.");

  public static final Option<Mode> MODE =
      Option.choice("mode", Mode.APPEND)
          .describedAs("`append`, `upsert` or `cdc`. Fixed once the table exists.");

  public static final Option<List<String>> PRIMARY_KEY =
      Option.names("primary-key")
          .describedAs(
              "The columns that identify a row. By default the stream's key fields, or else the record key's bytes. Fixed once the table exists.");

  public static final Option<StartPosition> START =
      new Option<>("start", "earliest", StartPosition.EXPECTED, StartPosition::parse)
          .describedAs(
              "Where a new table starts: `earliest`, `latest`, a time such as `2026-01-31 08:00:00Z`, or offsets such as `partition:0,offset:42;partition:1,offset:7`.");

  public static final Option<Boolean> ENABLED =
      Option.flag("enabled", true)
          .describedAs(
              "`false` drops the copy, even one that the namespace declares. Its table stays.");

  public static final Option<Boolean> PAUSED =
      Option.flag("paused", false)
          .describedAs("A paused copy keeps its place, and holds retention back.");

  public static final Option<OnError> ON_ERROR =
      Option.choice("on-error", OnError.DEAD_LETTER)
          .describedAs(
              "For a record that the copy cannot take: `dead-letter`; `suspend` stops the copy; `skip` only counts it; `log` also logs it.");

  public static final Option<Optional<TableTemplate>> DEAD_LETTER_TABLE =
      new Option<>("dead-letter-table", "", TableTemplate.EXPECTED, TableTemplate::new)
          .optional()
          .describedAs("In the same target. By default, the table's name and `_dlt`.");

  public static final Option<Boolean> SKIP_TRIMMED =
      Option.flag("skip-trimmed-offsets", false)
          .describedAs(
              "Go on past records that were trimmed before the copy got them, and count them.");

  public static final Option<Integer> BATCH_SIZE =
      Option.integer("batch-size", 2_000_000, 1, 10_000_000)
          .describedAs("The most records in one commit.");

  public static final Option<Optional<Duration>> COMMIT_INTERVAL =
      Option.duration("commit-interval", "")
          .optional()
          .describedAs(
              "The least time between the commits of a copy that keeps up. By default it follows each compaction, or commits every 30 s for an attached topic.");

  public static final Option<Optional<Integer>> MAX_RETRIES =
      Option.integer("max-retries", 0, 0, 1000)
          .optional()
          .describedAs(
              "How often a failure is retried before the copy stops, until its options change or the job restarts. By default 3 with `--once`, and else without end.");

  public static final Option<Duration> RETRY_DELAY =
      Option.duration("retry-delay", "1 s")
          .describedAs("Before the first retry. It doubles with each, up to 5 min.");

  public static final Option<Optional<Set<ColumnChange>>> EVOLUTION =
      Option.choices("evolution", ColumnChange.ADD)
          .optional()
          .describedAs(
              "The changes of columns that the table follows: `none`, or some of `add`, `drop`, `rename`, `reorder`, `widen` and `relax`. By default, all that the target can.");

  public static final Option<Optional<Integer>> SCHEMA_VERSION =
      Option.integer("schema-version", 1, 1, Integer.MAX_VALUE)
          .optional()
          .describedAs(
              "The version of the stream's columns that a new table evolves from. By default, the newest.");

  public static final Option<List<PartitionTerm>> PARTITION_BY =
      new Option<>("partition-by", "", PartitionTerm.EXPECTED, PartitionTerm::parseAll)
          .describedAs(
              "Columns, or `year(c)`, `month(c)`, `day(c)`, `hour(c)`, `bucket(N, c)` and `truncate(N, c)`. Fixed once the table exists.");

  public static final Option<List<SortTerm>> SORT_BY =
      new Option<>("sort-by", "", SortTerm.EXPECTED, SortTerm::parseAll)
          .describedAs(
              "Columns, each with an optional `DESC` and `NULLS FIRST` or `NULLS LAST`. Fixed once the table exists.");

  public static final Option<Optional<Duration>> ROW_RETENTION =
      Option.duration("row-retention", "")
          .optional()
          .describedAs(
              "How long after its record's timestamp a row is deleted. By default, never.");

  public static final Option<Long> TARGET_FILE_SIZE =
      Option.bytes("target-file-size", "128 MB")
          .describedAs("Files are cut at this size, and merged toward it.");

  public static final Option<PageCompression> COMPRESSION =
      Option.choice("compression", PageCompression.ZSTD)
          .describedAs("Of the files: `zstd`, `snappy`, `gzip`, `lz4` or `uncompressed`.");

  public static final Option<Duration> SNAPSHOT_RETENTION =
      Option.duration("snapshot-retention", "1 h")
          .describedAs("How long a snapshot is kept once it has been replaced.");

  public static final Option<Optional<Integer>> MAX_SNAPSHOTS =
      Option.integer("max-snapshots", 1, 1, Integer.MAX_VALUE)
          .optional()
          .describedAs(
              "Expires the oldest beyond so many, however young. Delta keeps up to nine more.");

  public static final List<Option<?>> ALL =
      List.of(
          TARGET,
          CONNECTION,
          TABLE,
          MODE,
          PRIMARY_KEY,
          START,
          ENABLED,
          PAUSED,
          ON_ERROR,
          DEAD_LETTER_TABLE,
          SKIP_TRIMMED,
          BATCH_SIZE,
          COMMIT_INTERVAL,
          MAX_RETRIES,
          RETRY_DELAY,
          EVOLUTION,
          SCHEMA_VERSION,
          PARTITION_BY,
          SORT_BY,
          ROW_RETENTION,
          TARGET_FILE_SIZE,
          COMPRESSION,
          SNAPSHOT_RETENTION,
          MAX_SNAPSHOTS);

  /** Those that decide where a row is, and so cannot change under a table. */
  public static final List<Option<?>> SHAPING = List.of(MODE, PRIMARY_KEY, PARTITION_BY, SORT_BY);

  private CopyOptions() {}

  private static Option<Optional<String>> word(String key) {
    return new Option<>(
            key,
            "",
            "a name of letters, digits, _ and -",
            text ->
                Optional.of(text.toLowerCase(Locale.ROOT)).filter(CopyPolicy::isName).orElseThrow())
        .optional();
  }
}
