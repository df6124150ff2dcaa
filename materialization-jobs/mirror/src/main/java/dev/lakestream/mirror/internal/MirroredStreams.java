package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.ALREADY_EXISTS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** Gives each topic its stream, which it creates or grows, and holds the two together. */
final class MirroredStreams {
  private final Warehouse warehouse;
  private final StreamTemplate template;
  private final Documents<Origin> origins;
  private final Map<String, Pair> byTopic = new HashMap<>();

  record Pair(Origin origin, StreamDescriptor stream) {}

  MirroredStreams(Warehouse warehouse, StreamTemplate template) {
    this.warehouse = warehouse;
    this.template = template;
    this.origins = new Documents<>(warehouse.storage(), Origin.class);
  }

  /** The topic's stream as it is now, with at least the topic's partitions. */
  Pair open(Topic topic, String clusterId, KafkaCluster kafka) {
    Pair known = byTopic.get(topic.name());
    StreamDescriptor stream = known == null ? findOrCreate(topic) : reload(known);
    Origin origin = known == null ? bind(stream, topic, clusterId, kafka) : known.origin();
    origin.checkIs(clusterId, topic, stream.id());
    Pair pair = new Pair(origin, grow(stream, topic));
    byTopic.put(topic.name(), pair);
    return pair;
  }

  /** Fails if a topic that has been opened is now another of the same name. */
  void checkUnchanged(Topic topic, String clusterId) {
    Pair pair = requireNonNull(byTopic.get(topic.name()));
    pair.origin().checkIs(clusterId, topic, pair.stream().id());
  }

  /** Fails if a stream that has been opened was dropped since. */
  void checkNoneDropped() {
    byTopic.values().forEach(this::reload);
  }

  private StreamDescriptor reload(Pair known) {
    return warehouse
        .streams()
        .find(known.stream().ref())
        .orElseThrow(() -> dropped(known.origin().topic(), known.stream().id()));
  }

  private static LakestreamException dropped(String topic, StreamId stream) {
    return NOT_FOUND.error(
        "Cannot go on mirroring topic %s: its stream %s was dropped. Start the mirror again to copy the topic anew, or leave it out of --topics.",
        topic, stream);
  }

  private StreamDescriptor findOrCreate(Topic topic) {
    StreamId id = template.idOf(topic.name());
    Optional<StreamDescriptor> found = warehouse.streams().find(id);
    if (found.isPresent()) {
      return found.get();
    }
    try {
      createNamespace(id.namespace());
      return warehouse.streams().create(id, template.specOf(topic.partitions()));
    } catch (LakestreamException e) {
      // Another task may have come first.
      return warehouse
          .storage()
          .insist(
              () -> warehouse.streams().find(id),
              other -> other.isPresent() || e.kind() != ALREADY_EXISTS)
          .orElseThrow(
              () -> e.kind().error(e, "Cannot mirror topic %s. %s", topic.name(), e.getMessage()));
    }
  }

  private void createNamespace(String name) {
    try {
      if (!warehouse.namespaces().exists(name)) {
        warehouse.namespaces().create(name, Map.of());
      }
    } catch (LakestreamException e) {
      if (e.kind() != ALREADY_EXISTS) {
        throw e;
      }
    }
  }

  private Origin bind(StreamDescriptor stream, Topic topic, String clusterId, KafkaCluster kafka) {
    Key key = Key.of("/lakestream/mirrors/" + stream.incarnation());
    Optional<Origin> stored = origins.find(key).map(Documents.Stored::value);
    if (stored.isPresent()) {
      return stored.get();
    }
    checkFits(stream, topic);
    List<TopicPartition> partitions =
        IntStream.range(0, topic.partitions())
            .mapToObj(partition -> new TopicPartition(topic.name(), partition))
            .toList();
    Map<TopicPartition, Long> starts = kafka.fetchStarts(partitions);
    Origin first =
        new Origin(
            clusterId, topic.name(), topic.id(), partitions.stream().map(starts::get).toList());
    return origins.update(key, current -> current.orElse(first)).value();
  }

  private static void checkFits(StreamDescriptor stream, Topic topic) {
    if (!stream.primaryKey().isEmpty()) {
      throw INVALID.error(
          "Cannot mirror topic %s into stream %s: that has a primary key, which would choose other partitions and keys. Create it without one, or add --rename %s=NAME.",
          topic.name(), stream.id(), topic.name());
    }
    if (stream.partitionCount() > topic.partitions()) {
      throw INVALID.error(
          "Cannot mirror topic %s into stream %s: that has %d partitions and the topic %d, so later writers would put keys elsewhere. Create it with %d, or add --rename %s=NAME.",
          topic.name(),
          stream.id(),
          stream.partitionCount(),
          topic.partitions(),
          topic.partitions(),
          topic.name());
    }
  }

  private StreamDescriptor grow(StreamDescriptor stream, Topic topic) {
    if (stream.partitionCount() >= topic.partitions()) {
      return stream;
    }
    StreamDescriptor grown =
        warehouse
            .streams()
            .alter(
                stream.id(),
                settings -> {
                  Map<String, String> options = new HashMap<>(settings.options());
                  int count = Math.max(StreamOptions.PARTITIONS.get(options), topic.partitions());
                  options.put(StreamOptions.PARTITIONS.key(), Integer.toString(count));
                  return settings.withOptions(options);
                });
    if (!grown.ref().equals(stream.ref())) {
      throw dropped(topic.name(), stream.id());
    }
    return grown;
  }
}
