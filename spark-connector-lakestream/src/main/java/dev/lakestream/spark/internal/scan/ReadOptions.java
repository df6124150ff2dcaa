package dev.lakestream.spark.internal.scan;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.Offsets;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;

/** The options that say which offsets any read covers, spelled as in Spark's Kafka source. */
public final class ReadOptions {
  private static final Option<Bound> STARTING_OFFSETS = offsets("startingOffsets", "earliest", -2);
  private static final Option<Bound> ENDING_OFFSETS = offsets("endingOffsets", "latest", -1);
  private static final Option<Bound> STARTING_TIMESTAMP = timestamp("startingTimestamp");
  private static final Option<Bound> ENDING_TIMESTAMP = timestamp("endingTimestamp");
  private static final Option<Boolean> FAIL_ON_DATA_LOSS = Option.flag("failOnDataLoss", true);

  public static final List<String> KEYS =
      List.of(
          STARTING_OFFSETS.key(),
          ENDING_OFFSETS.key(),
          STARTING_TIMESTAMP.key(),
          ENDING_TIMESTAMP.key(),
          FAIL_ON_DATA_LOSS.key());

  private final Bound start;
  private final Bound end;
  private final boolean failOnDataLoss;

  private ReadOptions(Bound start, Bound end, boolean failOnDataLoss) {
    this.start = start;
    this.end = end;
    this.failOnDataLoss = failOnDataLoss;
  }

  /** Takes its options from among others, which {@link #respell} has been over. */
  public static ReadOptions parse(Map<String, String> options) {
    Bound start = either(STARTING_OFFSETS, STARTING_TIMESTAMP, options);
    Bound end = either(ENDING_OFFSETS, ENDING_TIMESTAMP, options);
    if (start instanceof Bound.Time from
        && end instanceof Bound.Time until
        && from.millis() > until.millis()) {
      throw INVALID.error(
          "Option 'startingTimestamp' (%d) is after 'endingTimestamp' (%d). Swap them.",
          from.millis(), until.millis());
    }
    return new ReadOptions(start, end, FAIL_ON_DATA_LOSS.get(options));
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
    for (String key : keys) {
      if (key.toLowerCase(Locale.ROOT).startsWith("kafka.")) {
        throw INVALID.error(
            "Cannot use option '%s': streams are read from their store, with no Kafka broker or client. Remove it; 'warehouse' says where they are.",
            key);
      }
    }
    Option.checkKnown(keys, known, owner);
  }

  TrimPolicy trimPolicy() {
    return failOnDataLoss
        ? TrimPolicy.fail("Set option 'failOnDataLoss' to false to go on without them.")
        : TrimPolicy.SKIP;
  }

  /** For each selection, its slices as they are now. None is empty. */
  List<List<LogSlice>> findSlices(Storage storage, List<Selection> selections) {
    start.checkFits(selections);
    end.checkFits(selections);
    return selections.stream().map(selection -> findSlices(storage, selection)).toList();
  }

  private List<LogSlice> findSlices(Storage storage, Selection selection) {
    StreamDescriptor stream = selection.stream();
    List<Long> earliest = Offsets.earliest(storage, stream);
    List<Long> latest = Offsets.latest(storage, stream);
    List<LogSlice> slices = new ArrayList<>();
    for (int partition : selection.partitions()) {
      OptionalLong from = start.find(storage, stream, partition);
      long until = end.find(storage, stream, partition).orElse(Long.MAX_VALUE);
      if (start instanceof Bound.Listed && end instanceof Bound.Listed && from.orElse(0) > until) {
        throw INVALID.error(
            "Option 'startingOffsets' (%d) is after 'endingOffsets' (%d) in %s. Swap them.",
            from.orElse(0), until, stream.log(partition));
      }
      slices.add(
          new LogSlice(
              stream,
              partition,
              from.orElse(earliest.get(partition)),
              Math.min(until, latest.get(partition))));
    }
    return slices.stream().filter(slice -> slice.from() < slice.until()).toList();
  }

  private static Bound either(
      Option<Bound> offsets, Option<Bound> timestamp, Map<String, String> options) {
    if (!options.containsKey(timestamp.key())) {
      return offsets.get(options);
    }
    if (options.containsKey(offsets.key())) {
      throw INVALID.error(
          "Cannot use both option '%s' and '%s'. Remove one.", offsets.key(), timestamp.key());
    }
    return timestamp.get(options);
  }

  private static Option<Bound> offsets(String key, String edgeName, long edge) {
    return new Option<>(
        key,
        edgeName,
        edgeName + ", or JSON such as {\"shop.orders\":{\"0\":23,\"1\":" + edge + "}}",
        text ->
            text.equalsIgnoreCase(edgeName)
                ? new Bound.Edge()
                : new Bound.Listed(key, edge, JsonOption.offsets(text)));
  }

  private static Option<Bound> timestamp(String key) {
    return new Option<>(
        key, "", "milliseconds since 1970-01-01 UTC", text -> new Bound.Time(Long.parseLong(text)));
  }
}
