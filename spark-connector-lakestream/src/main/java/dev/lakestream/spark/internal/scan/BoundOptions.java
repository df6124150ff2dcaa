package dev.lakestream.spark.internal.scan;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.option.Option;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The options that say where a read starts and ends, with the Kafka source's precedence. */
final class BoundOptions {
  private enum Strategy {
    ERROR,
    LATEST
  }

  static final Option<Bound> STARTING_OFFSETS =
      new Option<>(
          "startingOffsets",
          "",
          "earliest, latest, or JSON such as {\"shop.orders\":{\"0\":23,\"1\":-2}}",
          text -> offsets("startingOffsets", text),
          "`earliest`, `latest` (streaming only), or `{\"shop.orders\":{\"0\":23,\"1\":-2}}` with every partition read, where -2 is earliest and -1 latest. The default is `latest` for `readStream.format(...)`, else `earliest`.");
  static final Option<Map<StreamId, Map<Integer, Long>>> STARTING_TIMES =
      times("startingOffsetsByTimestamp")
          .describedAs(
              "A starting time for every partition read, as `{\"shop.orders\":{\"0\":1700000000000}}`. Overrides `startingOffsets`.");
  static final Option<Long> STARTING_TIME =
      time("startingTimestamp")
          .describedAs(
              "Starts each partition at its first record of this time or later, in epoch milliseconds. Overrides the other starting options.");
  static final Option<Strategy> STRATEGY =
      Option.choice("startingOffsetsByTimestampStrategy", Strategy.ERROR)
          .describedAs(
              "For a partition with no record as late as its starting time: `error`, or `latest` to start at its end.");
  static final Option<Bound> ENDING_OFFSETS =
      new Option<>(
          "endingOffsets",
          "latest",
          "latest, or JSON such as {\"shop.orders\":{\"0\":23,\"1\":-1}}",
          BoundOptions::endingOffsets,
          "Or `{\"shop.orders\":{\"0\":23,\"1\":-1}}` with every partition read, where -1 is latest. The record at an ending offset is not read.");
  static final Option<Map<StreamId, Map<Integer, Long>>> ENDING_TIMES =
      times("endingOffsetsByTimestamp")
          .describedAs(
              "An ending time for every partition read, as `{\"shop.orders\":{\"0\":1700000000000}}`. Overrides `endingOffsets`.");
  static final Option<Long> ENDING_TIME =
      time("endingTimestamp")
          .describedAs(
              "Ends each partition before its first record of this time or later, in epoch milliseconds. Overrides the other ending options.");

  private BoundOptions() {}

  static Optional<Bound> start(Map<String, String> options) {
    boolean required = STRATEGY.get(options) == Strategy.ERROR;
    return strongest(STARTING_TIME, STARTING_TIMES, STARTING_OFFSETS, required, options);
  }

  static Bound end(Map<String, String> options) {
    return strongest(ENDING_TIME, ENDING_TIMES, ENDING_OFFSETS, false, options)
        .orElseGet(() -> ENDING_OFFSETS.get(options));
  }

  /** Fails where the options alone show that a start is after its end. */
  static void checkOrder(Bound start, Bound end) {
    if (start instanceof Bound.Time from && end instanceof Bound.Time until) {
      checkOrder(from.option(), from.millis(), until.option(), until.millis(), "");
    } else if (start instanceof Bound.Times from && end instanceof Bound.Times until) {
      checkOrder(from.option(), from.millis(), until.option(), until.millis());
    } else if (start instanceof Bound.Listed from && end instanceof Bound.Listed until) {
      checkOrder(from.option(), from.offsets(), until.option(), until.offsets());
    }
  }

  /** Whether it puts any partition at that edge. */
  static boolean names(Bound bound, long edge) {
    return bound.equals(new Bound.Edge(edge))
        || (bound instanceof Bound.Listed listed
            && listed.offsets().values().stream().anyMatch(each -> each.containsValue(edge)));
  }

  private static void checkOrder(
      String startKey,
      Map<StreamId, Map<Integer, Long>> starts,
      String endKey,
      Map<StreamId, Map<Integer, Long>> ends) {
    starts.forEach(
        (stream, partitions) ->
            partitions.forEach(
                (partition, from) -> {
                  long until = ends.getOrDefault(stream, Map.of()).getOrDefault(partition, from);
                  if (until != Bound.LATEST) {
                    String where = " in partition " + partition + " of stream " + stream;
                    checkOrder(startKey, from, endKey, until, where);
                  }
                }));
  }

  private static void checkOrder(
      String startKey, long from, String endKey, long until, String where) {
    if (from > until) {
      throw INVALID.error(
          "Option '%s' (%d) is after '%s' (%d)%s. Swap them.",
          startKey, from, endKey, until, where);
    }
  }

  private static Optional<Bound> strongest(
      Option<Long> time,
      Option<Map<StreamId, Map<Integer, Long>>> times,
      Option<Bound> offsets,
      boolean required,
      Map<String, String> options) {
    return ReadOptions.find(time, options)
        .<Bound>map(millis -> new Bound.Time(time.key(), millis, required))
        .or(
            () ->
                ReadOptions.find(times, options)
                    .map(millis -> new Bound.Times(times.key(), millis, required)))
        .or(() -> ReadOptions.find(offsets, options));
  }

  private static Bound offsets(String key, String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "earliest" -> new Bound.Edge(Bound.EARLIEST);
      case "latest" -> new Bound.Edge(Bound.LATEST);
      default -> {
        Map<StreamId, Map<Integer, Long>> offsets = JsonOption.offsets(text);
        offsets.values().stream()
            .flatMap(each -> each.values().stream())
            .forEach(offset -> ReadOptions.atLeast(Bound.EARLIEST, offset));
        yield new Bound.Listed(key, offsets);
      }
    };
  }

  private static Bound endingOffsets(String text) {
    Bound end = offsets("endingOffsets", text);
    if (names(end, Bound.EARLIEST)) {
      throw new IllegalArgumentException(text);
    }
    return end;
  }

  private static Option<Long> time(String key) {
    return new Option<>(key, "", "milliseconds since 1970-01-01 UTC", Long::parseLong);
  }

  private static Option<Map<StreamId, Map<Integer, Long>>> times(String key) {
    return new Option<>(
        key, "", "JSON such as {\"shop.orders\":{\"0\":1700000000000}}", JsonOption::offsets);
  }
}
