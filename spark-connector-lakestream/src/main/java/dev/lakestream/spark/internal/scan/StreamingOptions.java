package dev.lakestream.spark.internal.scan;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.option.Option;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.network.util.JavaUtils;

/** The options that only a streaming read takes. */
public record StreamingOptions(
    Optional<Long> maxOffsets,
    Optional<Long> maxBytes,
    Optional<Long> minOffsets,
    long maxDelayMillis,
    Optional<String> cursor) {
  private static final int LONGEST_CURSOR = 200;

  private static final Option<Long> MAX_OFFSETS =
      ReadOptions.count("maxOffsetsPerTrigger")
          .describedAs(
              "The most offsets in a micro-batch, shared among partitions in proportion to their backlog.");
  private static final Option<Long> MAX_BYTES =
      Option.bytes("maxBytesPerTrigger", "")
          .describedAs(
              "About the most bytes in a micro-batch, such as `512 MB`, counted as compressed in the WAL. Each partition with a backlog still gives one record.");
  private static final Option<Long> MIN_OFFSETS =
      ReadOptions.count("minOffsetsPerTrigger")
          .describedAs("Puts off a micro-batch until this many offsets are waiting.");
  private static final Option<Long> MAX_DELAY =
      new Option<>(
          "maxTriggerDelay",
          "15m",
          "a time such as 500ms, 30s or 15m",
          text -> ReadOptions.atLeast(0, JavaUtils.timeStringAsMs(text)),
          "The longest that `minOffsetsPerTrigger` may put off a micro-batch.");
  private static final Option<String> CURSOR =
      new Option<>(
          "cursor",
          "",
          "a name",
          text -> text,
          "A cursor to move after each committed batch, so that others can see the query's lag. It never decides where a query starts.");
  private static final Option<String> GROUP_ID =
      new Option<>("kafka.group.id", "", "a name", text -> text, "Another spelling of `cursor`.");

  static final List<Option<?>> ALL =
      List.of(MAX_OFFSETS, MAX_BYTES, MIN_OFFSETS, MAX_DELAY, CURSOR, GROUP_ID);

  /** Those that size a micro-batch. */
  static final List<Option<?>> LIMITS = List.of(MAX_OFFSETS, MAX_BYTES, MIN_OFFSETS, MAX_DELAY);

  static StreamingOptions parse(Map<String, String> options) {
    Optional<Long> most = ReadOptions.find(MAX_OFFSETS, options);
    Optional<Long> least = ReadOptions.find(MIN_OFFSETS, options);
    if (least.orElse(0L) > most.orElse(Long.MAX_VALUE)) {
      throw INVALID.error(
          "Option '%s' (%d) is above '%s' (%d). Swap them.",
          MIN_OFFSETS.key(), least.orElseThrow(), MAX_OFFSETS.key(), most.orElseThrow());
    }
    if (options.containsKey(CURSOR.key()) && options.containsKey(GROUP_ID.key())) {
      throw INVALID.error(
          "Options '%s' and '%s' are two spellings of one thing. Remove one.",
          CURSOR.key(), GROUP_ID.key());
    }
    return new StreamingOptions(
        most,
        ReadOptions.find(MAX_BYTES, options),
        least,
        MAX_DELAY.get(options),
        cursor(options.containsKey(GROUP_ID.key()) ? GROUP_ID : CURSOR, options));
  }

  // Checked here and not by its parser, whose error would show the value of a kafka.* option.
  private static Optional<String> cursor(Option<String> option, Map<String, String> options) {
    Optional<String> name = ReadOptions.find(option, options);
    if (name.filter(text -> text.isEmpty() || text.length() > LONGEST_CURSOR).isPresent()) {
      throw INVALID.error(
          "Option '%s' must be a name of 1 to %d characters.", option.key(), LONGEST_CURSOR);
    }
    return name;
  }
}
