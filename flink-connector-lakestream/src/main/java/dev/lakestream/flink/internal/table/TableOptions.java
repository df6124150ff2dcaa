package dev.lakestream.flink.internal.table;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.table.sink.SinkOptions;
import dev.lakestream.flink.internal.table.source.SourceOptions;
import dev.lakestream.internal.catalog.StreamSelection;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;

/** The options that a table's reads and writes share, spelled as the Kafka connector's are. */
public final class TableOptions {
  enum ValueFields {
    ALL,
    EXCEPT_KEY
  }

  private static final String TOPIC = "topic";
  private static final String TOPIC_PATTERN = "topic-pattern";

  public static final ConfigOption<List<String>> STREAM =
      ConfigOptions.key("stream")
          .stringType()
          .asList()
          .noDefaultValue()
          .withFallbackKeys(TOPIC)
          .withDescription(
              "The stream, as `namespace.name`, or several separated by `;`. Also spelled `topic`.");

  public static final ConfigOption<String> STREAM_PATTERN =
      text("stream-pattern")
          .withFallbackKeys(TOPIC_PATTERN)
          .withDescription(
              "A regular expression that selects streams by `namespace.name`, or by their bare name in the default namespace. Also spelled `topic-pattern`.");

  static final ConfigOption<String> FORMAT =
      text("format")
          .withDescription(
              "The Flink format of a record's value, such as `csv`; its options start with `csv.`. With no format, the table has the stream's own columns.");

  static final ConfigOption<String> VALUE_FORMAT =
      text("value.format")
          .withDescription("The same as `format`, but its options start as `value.csv.` does.");

  static final ConfigOption<String> KEY_FORMAT =
      text("key.format")
          .withDescription(
              "The Flink format of a record's key. It needs `key.fields` or a PRIMARY KEY, and its options start as `key.csv.` does.");

  public static final ConfigOption<List<String>> KEY_FIELDS =
      ConfigOptions.key("key.fields")
          .stringType()
          .asList()
          .noDefaultValue()
          .withDescription(
              "With `key.format`, the columns that the key holds, separated by `;`. Without it, the stream option of this name.");

  static final ConfigOption<String> KEY_FIELDS_PREFIX =
      text("key.fields-prefix")
          .withDescription(
              "A prefix that the key's columns have in the table but not in the key, so that key and value may share field names. It needs `EXCEPT_KEY`.");

  static final ConfigOption<ValueFields> VALUE_FIELDS_INCLUDE =
      ConfigOptions.key("value.fields-include")
          .enumType(ValueFields.class)
          .defaultValue(ValueFields.ALL)
          .withDescription("`EXCEPT_KEY` leaves the key's columns out of the value.");

  /** What a table outside a lakestream catalog names its streams with. */
  public static final List<ConfigOption<?>> SUBJECT = List.of(STREAM, STREAM_PATTERN);

  public static final List<ConfigOption<?>> FORMATS =
      List.of(
          FORMAT, VALUE_FORMAT, KEY_FORMAT, KEY_FIELDS, KEY_FIELDS_PREFIX, VALUE_FIELDS_INCLUDE);

  /** What any table may have, besides its stream's options and its formats' own. */
  public static final List<ConfigOption<?>> FLINK =
      Stream.<Collection<ConfigOption<?>>>of(
              FORMATS, SourceOptions.ALL, SinkOptions.ALL, KafkaProperties.ACCEPTED)
          .flatMap(Collection::stream)
          .toList();

  private TableOptions() {}

  /** Whether the table says {@code topic}, and so expects its streams named as topics are. */
  public static boolean namesTopics(ReadableConfig options) {
    Map<String, String> given = options.toMap();
    return given.containsKey(TOPIC) || given.containsKey(TOPIC_PATTERN);
  }

  static List<String> subjectKeys(Map<String, String> options) {
    return Stream.of(STREAM.key(), TOPIC, STREAM_PATTERN.key(), TOPIC_PATTERN)
        .filter(options::containsKey)
        .toList();
  }

  static StreamSelection selection(ReadableConfig options) {
    List<String> keys = subjectKeys(options.toMap());
    if (keys.size() != 1) {
      throw INVALID.error(
          "A table needs exactly one of the options 'stream' (or 'topic') and 'stream-pattern' (or 'topic-pattern'), but this one has %s.",
          keys.isEmpty() ? "none" : String.join(" and ", keys));
    }
    String pattern = options.get(STREAM_PATTERN);
    if (pattern == null) {
      List<StreamId> named = options.get(STREAM).stream().map(StreamId::parse).distinct().toList();
      if (named.isEmpty()) {
        throw INVALID.error("Option '%s' is empty. Name a stream.", keys.get(0));
      }
      return StreamSelection.named(named);
    }
    try {
      return StreamSelection.matching(Pattern.compile(pattern));
    } catch (PatternSyntaxException e) {
      throw INVALID.error(
          "Cannot set option '%s' to '%s'. It must be a regular expression: %s.",
          keys.get(0), pattern, e.getDescription());
    }
  }

  static ConfigOption<String> text(String key) {
    return ConfigOptions.key(key).stringType().noDefaultValue();
  }
}
