package dev.lakestream.spark.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.option.Option;
import dev.lakestream.spark.internal.scan.JsonOption;
import dev.lakestream.spark.internal.scan.Selection;
import dev.lakestream.spark.internal.scan.Subject;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The streams and partitions that the format's options name.
 *
 * @param key the option that was used
 * @param text its value
 * @param assigned empty unless the option names partitions
 */
record Subscription(
    String key, String text, StreamSelection selection, Map<StreamId, Set<Integer>> assigned)
    implements Subject {
  private static final Option<List<StreamId>> SUBSCRIBE =
      new Option<>(
          "subscribe",
          "",
          "streams such as shop.orders, separated by commas",
          text ->
              Arrays.stream(text.split("[;,]"))
                  .map(String::strip)
                  .filter(name -> !name.isEmpty())
                  .map(StreamId::parse)
                  .toList(),
          "Streams, separated by commas. Set exactly one of this and the next two.");
  private static final Option<Pattern> PATTERN =
      new Option<>(
          "subscribePattern",
          "",
          "a Java regular expression",
          Pattern::compile,
          "A Java regular expression for the whole of `namespace.name`, or of the name alone in the default namespace.");
  private static final Option<Map<StreamId, Set<Integer>>> ASSIGN =
      new Option<>(
          "assign",
          "",
          "JSON such as {\"shop.orders\":[0,1]}",
          JsonOption::partitions,
          "Partitions, as `{\"shop.orders\":[0,1]}`.");

  static final List<Option<?>> ALL = List.of(SUBSCRIBE, PATTERN, ASSIGN);
  static final List<String> KEYS = ALL.stream().map(Option::key).toList();

  static Subscription parse(Map<String, String> options) {
    List<String> given = KEYS.stream().filter(options::containsKey).toList();
    if (given.size() != 1) {
      throw INVALID.error(
          "Set exactly one of the options %s, to say which streams to read. Found: %s.",
          String.join(", ", KEYS), given);
    }
    String key = given.get(0);
    String text = requireNonNull(options.get(key));
    if (key.equals(PATTERN.key()) && !text.isBlank()) {
      return new Subscription(key, text, StreamSelection.matching(PATTERN.get(options)), Map.of());
    }
    Map<StreamId, Set<Integer>> assigned =
        key.equals(ASSIGN.key()) ? ASSIGN.get(options) : Map.of();
    List<StreamId> ids =
        key.equals(SUBSCRIBE.key()) ? SUBSCRIBE.get(options) : List.copyOf(assigned.keySet());
    if (ids.isEmpty() || assigned.containsValue(Set.of())) {
      throw INVALID.error(
          "Option '%s' ('%s') names nothing to read. Streams are named like shop.orders.",
          key, text);
    }
    return new Subscription(key, text, StreamSelection.named(ids), assigned);
  }

  @Override
  public List<Selection> select(Streams streams) {
    return selection.resolve(streams).stream().map(this::partitionsOf).toList();
  }

  @Override
  public List<Selection> selectRemaining(Streams streams) {
    return selection instanceof StreamSelection.Named named
        ? named.ids().stream()
            .flatMap(id -> streams.find(id).stream())
            .map(this::partitionsOf)
            .toList()
        : select(streams);
  }

  @Override
  public boolean includes(StreamId id) {
    return selection.includes(id);
  }

  @Override
  public Optional<StreamDescriptor> find(Streams streams, StreamRef ref) {
    return streams.find(ref);
  }

  @Override
  public String toString() {
    return key + "=" + text;
  }

  private Selection partitionsOf(StreamDescriptor stream) {
    Set<Integer> partitions = assigned.get(stream.id());
    // Asking for a partition's log is what checks that it exists.
    return partitions == null
        ? Selection.whole(stream)
        : new Selection(
            stream, partitions.stream().sorted().map(stream::log).map(LogRef::partition).toList());
  }
}
