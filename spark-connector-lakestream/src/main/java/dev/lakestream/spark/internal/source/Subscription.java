package dev.lakestream.spark.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.option.Option;
import dev.lakestream.spark.internal.scan.JsonOption;
import dev.lakestream.spark.internal.scan.Selection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Which streams and partitions a read covers. They are looked up for each query.
 *
 * @param key the option that was used
 * @param text its value
 */
record Subscription(String key, String text, Function<Streams, List<Selection>> selector) {
  private static final Option<List<String>> SUBSCRIBE = Option.names("subscribe");
  private static final Option<Pattern> PATTERN =
      new Option<>("subscribePattern", "", "a Java regular expression", Pattern::compile);
  private static final Option<Map<StreamId, Set<Integer>>> ASSIGN =
      new Option<>("assign", "", "JSON such as {\"shop.orders\":[0,1]}", JsonOption::partitions);

  static final List<String> KEYS = List.of(SUBSCRIBE.key(), PATTERN.key(), ASSIGN.key());

  static Subscription parse(Map<String, String> options) {
    List<String> given = KEYS.stream().filter(options::containsKey).toList();
    if (given.size() != 1) {
      throw INVALID.error(
          "Set exactly one of the options %s, to say which streams to read. Found: %s.",
          String.join(", ", KEYS), given);
    }
    String key = given.get(0);
    return new Subscription(key, requireNonNull(options.get(key)), parseSelector(key, options));
  }

  List<Selection> select(Streams streams) {
    List<Selection> found = selector.apply(streams);
    if (found.isEmpty()) {
      throw NOT_FOUND.error(
          "Option '%s' ('%s') matches no stream. Streams are named like shop.orders; check the option and the warehouse.",
          key, text);
    }
    return found;
  }

  private static Function<Streams, List<Selection>> parseSelector(
      String key, Map<String, String> options) {
    if (key.equals(SUBSCRIBE.key())) {
      List<StreamId> ids = SUBSCRIBE.get(options).stream().map(StreamId::parse).distinct().toList();
      return streams -> ids.stream().map(streams::load).map(Selection::whole).toList();
    }
    if (key.equals(PATTERN.key())) {
      Pattern pattern = PATTERN.get(options);
      return streams ->
          streams.listAll().stream()
              .filter(stream -> pattern.matcher(stream.id().toString()).matches())
              .map(Selection::whole)
              .toList();
    }
    Map<StreamId, Set<Integer>> assigned = ASSIGN.get(options);
    return streams ->
        assigned.entrySet().stream()
            .map(entry -> assign(streams.load(entry.getKey()), entry.getValue()))
            .toList();
  }

  private static Selection assign(StreamDescriptor stream, Set<Integer> partitions) {
    // Asking for a partition's log is what checks that it exists.
    return new Selection(
        stream, partitions.stream().sorted().map(stream::log).map(LogRef::partition).toList());
  }
}
