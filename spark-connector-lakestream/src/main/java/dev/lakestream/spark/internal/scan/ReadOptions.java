package dev.lakestream.spark.internal.scan;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.read.TrimPolicy;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The checked options of any read, spelled as in Spark's Kafka source. Spark says whether a read is
 * batch or streaming only when it runs, so the checks that depend on that come later.
 *
 * @param given only those that are listed here
 * @param asOfMillis the time to read as of, or null for now
 */
public record ReadOptions(Map<String, String> given, @Nullable Long asOfMillis) {
  private static final Option<Boolean> FAIL_ON_DATA_LOSS =
      Option.flag("failOnDataLoss", true)
          .describedAs(
              "If false, a read goes on past trimmed offsets, and a streaming read past dropped streams, with a warning.");
  private static final Option<Long> MIN_PARTITIONS =
      count("minPartitions")
          .describedAs("Cuts a scan into at least this many tasks, if it has that many offsets.");
  private static final Option<Long> MAX_RECORDS =
      count("maxRecordsPerPartition").describedAs("The most offsets that one task reads.");
  private static final Option<Boolean> FILTER_PUSHDOWN =
      Option.flag("filterPushdown", true)
          .describedAs("If false, filters skip no stored data. The result is the same.");
  private static final Option<Long> AS_OF =
      new Option<>(
          "timestampAsOf",
          "",
          "a timestamp such as 2026-01-31 09:30:00",
          ReadOptions::parseMillis,
          "Reads only what had been appended by this time, such as `2026-01-31 09:30:00` in the session's time zone.");

  /** The options of both batch and streaming reads. */
  public static final List<Option<?>> COMMON =
      List.of(
          BoundOptions.STARTING_OFFSETS,
          BoundOptions.STARTING_TIMES,
          BoundOptions.STARTING_TIME,
          BoundOptions.STRATEGY,
          FAIL_ON_DATA_LOSS,
          MIN_PARTITIONS,
          MAX_RECORDS);

  public static final List<Option<?>> BATCH =
      List.of(
          BoundOptions.ENDING_OFFSETS,
          BoundOptions.ENDING_TIMES,
          BoundOptions.ENDING_TIME,
          AS_OF,
          FILTER_PUSHDOWN);

  public static final List<Option<?>> STREAMING = StreamingOptions.ALL;

  private static final List<Option<?>> ALL =
      Stream.of(COMMON, BATCH, STREAMING).flatMap(List::stream).toList();

  public static final List<String> KEYS = ALL.stream().map(Option::key).toList();

  /** Takes its options from among others, which {@link #respell} has been over. */
  public static ReadOptions parse(Map<String, String> mixed) {
    Map<String, String> given = new HashMap<>(mixed);
    given.keySet().retainAll(KEYS);
    // Also those that a stronger one overrides.
    ALL.forEach(option -> find(option, given));
    StreamingOptions.parse(given);
    BoundOptions.start(given)
        .ifPresent(start -> BoundOptions.checkOrder(start, BoundOptions.end(given)));
    return new ReadOptions(Map.copyOf(given), find(AS_OF, given).orElse(null));
  }

  /** Spark's option names ignore case, so this gives the known ones their usual spelling. */
  public static Map<String, String> respell(Map<String, String> options, List<String> known) {
    Map<String, String> respelled = new HashMap<>();
    options.forEach(
        (key, value) ->
            respelled.put(
                known.stream().filter(key::equalsIgnoreCase).findFirst().orElse(key), value));
    return respelled;
  }

  /** As {@link Option#checkKnown}, with advice for those who come from the Kafka source. */
  public static void checkKnown(Collection<String> keys, List<String> known, String owner) {
    keys.stream().filter(key -> !known.contains(key)).forEach(KafkaOptions::refuse);
    Option.checkKnown(keys, known, owner);
  }

  public ReadOptions asOf(long millis) {
    return new ReadOptions(given, millis);
  }

  /** Empty if the user gave none. */
  public Optional<Bound> start() {
    return BoundOptions.start(given);
  }

  /** Fails on an option that only a batch read takes. */
  public StreamingOptions forStreaming() {
    refuse(BATCH, "a streaming read");
    return StreamingOptions.parse(given);
  }

  public void checkForRealTime() {
    refuse(StreamingOptions.LIMITS, "real-time mode");
    refuseTaskCuts("real-time mode");
  }

  public boolean failOnDataLoss() {
    return FAIL_ON_DATA_LOSS.get(given);
  }

  public boolean pushesFilters() {
    return FILTER_PUSHDOWN.get(given);
  }

  public TrimPolicy trimPolicy() {
    return failOnDataLoss()
        ? TrimPolicy.fail("Set option 'failOnDataLoss' to false to go on without them.")
        : TrimPolicy.SKIP;
  }

  /** Checks the start and end that the options list against the partitions there are. */
  void checkForBatch(List<Selection> selections) {
    refuse(STREAMING, "a batch read");
    if (start().filter(start -> BoundOptions.names(start, Bound.LATEST)).isPresent()) {
      throw INVALID.error(
          "Option 'startingOffsets' cannot be latest, or -1, in a batch read: there would be nothing to read. Use earliest, or an offset.");
    }
    start().ifPresent(start -> start.checkFits(selections));
    end().checkFits(selections);
  }

  void refuseTaskCuts(String use) {
    refuse(List.of(MIN_PARTITIONS, MAX_RECORDS), use);
  }

  Bound end() {
    return BoundOptions.end(given);
  }

  long leastTasks() {
    return find(MIN_PARTITIONS, given).orElse(1L);
  }

  long mostOffsetsPerTask() {
    return find(MAX_RECORDS, given).orElse(Long.MAX_VALUE);
  }

  static <T> Optional<T> find(Option<T> option, Map<String, String> options) {
    return options.containsKey(option.key()) ? Optional.of(option.get(options)) : Optional.empty();
  }

  static Option<Long> count(String key) {
    return new Option<>(
        key, "", "a whole number above 0", text -> atLeast(1, Long.parseLong(text)));
  }

  /** For a parser, whose exception becomes the option's own error. */
  static long atLeast(long least, long value) {
    if (value < least) {
      throw new IllegalArgumentException();
    }
    return value;
  }

  private void refuse(List<Option<?>> idle, String use) {
    for (Option<?> option : idle) {
      if (given.containsKey(option.key())) {
        throw INVALID.error("Option '%s' does not apply to %s. Remove it.", option.key(), use);
      }
    }
  }

  // As Spark reads this option for a catalog's table.
  private static long parseMillis(String text) {
    Object micros =
        DateTimeUtils.stringToTimestamp(
                UTF8String.fromString(text),
                DateTimeUtils.getZoneId(SQLConf.get().sessionLocalTimeZone()))
            .get();
    return Math.floorDiv((Long) micros, 1000);
  }
}
