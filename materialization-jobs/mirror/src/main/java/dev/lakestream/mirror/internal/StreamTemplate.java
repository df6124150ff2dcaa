package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.codec.Format;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a topic's stream is called, and how it is created. */
public record StreamTemplate(
    String namespace, Map<String, String> renames, Map<String, String> options)
    implements Serializable {

  public StreamTemplate {
    renames = Map.copyOf(renames);
    options = Map.copyOf(options);
    // Making a stream id is what checks a name.
    StreamId unused = new StreamId(namespace, "any");
    renames.values().forEach(name -> checkedId(namespace, name));
    checkOptions(options);
  }

  private static void checkOptions(Map<String, String> options) {
    StreamOptions.checkKeys(options.keySet(), StreamOptions.KEYS, "--stream-option");
    StreamOptions.ALL.forEach(option -> option.get(options));
    for (String key : List.of(StreamOptions.PARTITIONS.key(), StreamOptions.PRIMARY_KEY.key())) {
      if (options.containsKey(key)) {
        throw INVALID.error(
            "Cannot use --stream-option %s: each record keeps the partition that it has in Kafka. Remove it.",
            key);
      }
    }
    if (options.containsKey(StreamOptions.FORMAT.key())
        && StreamOptions.FORMAT.get(options) != Format.RAW
        && !StreamOptions.giveColumns(options)) {
      throw INVALID.error(
          "Cannot use --stream-option format=%s alone: the streams would have no columns. Add the option subject or schema, or create the streams first.",
          options.get(StreamOptions.FORMAT.key()));
    }
  }

  StreamId idOf(String topic) {
    try {
      return checkedId(namespace, renames.getOrDefault(topic, topic));
    } catch (LakestreamException e) {
      throw INVALID.error(
          "Cannot mirror topic %s under its own name. Add --rename %s=NAME, or leave it out of --topics. %s",
          topic, topic, e.getMessage());
    }
  }

  private static StreamId checkedId(String namespace, String name) {
    if (name.endsWith(Streams.DEAD_LETTER_SUFFIX)) {
      throw INVALID.error(
          "Cannot use the stream name '%s': names that end in %s are for dead-letter tables.",
          name, Streams.DEAD_LETTER_SUFFIX);
    }
    return new StreamId(namespace, name);
  }

  StreamSpec specOf(int partitions) {
    Map<String, String> all = new HashMap<>(options);
    all.put(StreamOptions.PARTITIONS.key(), Integer.toString(partitions));
    if (StreamOptions.giveColumns(options)) {
      return StreamSpec.of("", all);
    }
    all.put(StreamOptions.FORMAT.key(), "raw");
    return StreamSpec.of("value BYTES", all);
  }
}
