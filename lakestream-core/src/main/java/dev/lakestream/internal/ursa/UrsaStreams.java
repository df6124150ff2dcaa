package dev.lakestream.internal.ursa;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.Attachment;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSettings;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.catalog.TopicSubjects;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The streams in an Ursa cluster's catalog, raw unless a schema registry has their subjects. Kafka
 * topics go by their topic names.
 */
public final class UrsaStreams implements Streams {
  private static final Logger LOG = LoggerFactory.getLogger(UrsaStreams.class);
  private static final StreamSchema RAW = StreamSchema.parse("value BYTES");

  private final Storage storage;
  private final MetadataStore catalog;
  private final ZoneId timeZone;
  private final TopicSubjects subjects;

  /** A stream record, under Ursa's own name for it. */
  private record Listed(String namespace, String ursaName, JsonNode record) {
    String name() {
      return property("lakestream.kafka.topic.name").asText(ursaName);
    }

    /** Fails if its name or its count of partitions cannot be used. */
    int partitions() {
      String action = "open stream " + new StreamId(namespace, name()) + " of the attached cluster";
      long count = record.path("partitions").asLong();
      if (count < 1) {
        throw CORRUPT.error(
            "Cannot %s: its record gives no partitions. Check that the cluster runs Ursa 1.0.",
            action);
      }
      Limit.PARTITIONS.check(count, action);
      return (int) count;
    }

    long revision() {
      return property("lakestream.kafka.source.revision").asLong(-1);
    }

    JsonNode property(String key) {
      return record.path("properties").path(key);
    }
  }

  /** {@code catalog} is the cluster's catalog namespace, which may differ from the storage's. */
  public UrsaStreams(Storage storage, MetadataStore catalog, ZoneId timeZone) {
    this.storage = storage;
    this.catalog = catalog;
    this.timeZone = timeZone;
    this.subjects = new TopicSubjects(storage);
  }

  @Override
  public Optional<StreamDescriptor> find(StreamId id) {
    // A topic's stream is named after it, with the topic's id behind.
    return storage
        .retrying(
            () ->
                Optional.ofNullable(active(id.namespace(), id.name()).get(id.name()))
                    .map(this::describe))
        .map(this::forQuery);
  }

  @Override
  public StreamDescriptor forQuery(StreamDescriptor listed) {
    return subjects.typed(listed);
  }

  @Override
  public StreamDescriptor load(StreamId id) {
    return find(id)
        .orElseThrow(
            () ->
                NOT_FOUND.error(
                    "The attached cluster has no stream %s. Only diskless topics are streams, all in namespace %s; check the name, and options 'metadata' and 'ursa.catalog'.",
                    id, StreamId.DEFAULT_NAMESPACE));
  }

  @Override
  public List<StreamDescriptor> list(String namespace) {
    new UrsaNamespaces(catalog).properties(namespace);
    return storage.retrying(
        () ->
            active(namespace, "").values().stream()
                .filter(UrsaStreams::isUsable)
                .map(this::describe)
                .toList());
  }

  @Override
  public List<StreamDescriptor> listAll() {
    return new UrsaNamespaces(catalog)
        .list().stream().flatMap(namespace -> list(namespace).stream()).toList();
  }

  @Override
  public StreamDescriptor create(StreamId id, StreamSpec spec) {
    throw Refusals.of("create stream " + id);
  }

  @Override
  public StreamDescriptor alter(
      StreamId id, UnaryOperator<ColumnEdits> edit, UnaryOperator<StreamSettings> change) {
    throw Refusals.of("alter stream " + id);
  }

  @Override
  public void drop(StreamId id) {
    throw Refusals.of("drop stream " + id);
  }

  /**
   * By our name for them. A deleted topic's stream can linger beside its successor's; the later
   * wins.
   */
  private Map<String, Listed> active(String namespace, String namePrefix) {
    String start = UrsaNamespaces.streamFolder(namespace) + namePrefix;
    return catalog.startingWith(start, Integer.MAX_VALUE).stream()
        .map(entry -> new Listed(namespace, entry.key().name(), UrsaJson.read(entry)))
        .filter(listed -> !listed.record().path("_provisioning").asBoolean())
        .collect(
            Collectors.toMap(
                Listed::name,
                listed -> listed,
                (a, b) -> a.revision() > b.revision() ? a : b,
                TreeMap::new));
  }

  private static boolean isUsable(Listed listed) {
    try {
      return listed.partitions() > 0;
    } catch (LakestreamException e) {
      LOG.warn("Not listing a stream of the attached cluster. {}", e.getMessage());
      return false;
    }
  }

  private StreamDescriptor describe(Listed listed) {
    int partitions = listed.partitions();
    // The last first, so that a wrong count costs one request and not thousands.
    long last = fetchLogId(listed, partitions - 1);
    List<Long> logIds =
        storage.inParallel(
            IntStream.range(0, partitions).boxed().toList(),
            partition -> partition == partitions - 1 ? last : fetchLogId(listed, partition));
    Attachment attachment =
        new Attachment(
            AttachedObjects.COMPACTED + listed.namespace() + "/" + listed.ursaName(),
            listed.property("message.timestamp.type").asText().equals("LogAppendTime"),
            timeZone.getId());
    return new StreamDescriptor(
        new StreamId(listed.namespace(), listed.name()),
        listed.record().path("_incarnationId").asText(),
        logIds,
        List.of(RAW),
        Map.of(
            "partitions", Integer.toString(partitions), "format", "raw", "table.formats", "none"),
        null,
        Map.of(),
        false,
        attachment,
        null);
  }

  /** A partition record counts only if it names the very owner that the stream record does. */
  private long fetchLogId(Listed listed, int partition) {
    String logName = listed.namespace() + "/" + listed.ursaName() + "-partition-" + partition;
    JsonNode stream = listed.record();
    return catalog
        .get(Key.of("/streams/" + logName))
        .map(UrsaJson::read)
        .filter(log -> !log.path("deleted").asBoolean() && log.path("streamId").isIntegralNumber())
        .filter(log -> log.path("streamId").asLong() >= 0)
        .filter(log -> log.path("registrationIncarnationId").equals(stream.path("_incarnationId")))
        .filter(log -> log.path("registrationOwnerToken").equals(stream.path("_ownerToken")))
        .filter(
            log -> log.path("registrationOwnerGeneration").equals(stream.path("_ownerGeneration")))
        .map(log -> log.path("streamId").asLong())
        .orElseThrow(
            () ->
                UNAVAILABLE.error(
                    "Cannot open log %s of the attached cluster: its partition record is missing or belongs to another owner, as while a topic is deleted. Try again.",
                    logName));
  }
}
