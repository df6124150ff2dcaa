package dev.lakestream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.oxia.OxiaMetadataStore;
import dev.lakestream.internal.store.s3.S3ObjectStore;
import dev.lakestream.testing.servers.OxiaServer;
import dev.lakestream.testing.servers.S3Server;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The stored state of an Ursa cluster, on real S3 and Oxia servers, written as its brokers and its
 * compactor write it. No Ursa code runs.
 */
public final class UrsaCluster implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  public final MetadataStore storage;
  public final MetadataStore catalog;
  public final ObjectStore wal;
  public final ObjectStore compacted;

  private final Map<String, String> options = new HashMap<>();

  public UrsaCluster() {
    S3Server s3 = S3Server.shared();
    options.putAll(s3.options());
    options.put("mode", "attached");
    options.put("warehouse", s3.newWarehouse());
    options.put("ursa.compacted", s3.newWarehouse());
    options.put("metadata", OxiaServer.shared().newNamespace());
    options.put("ursa.catalog", OxiaServer.shared().newNamespace());
    wal = S3ObjectStore.open(options.get("warehouse"), s3.options());
    compacted = S3ObjectStore.open(options.get("ursa.compacted"), s3.options());
    storage = OxiaMetadataStore.open("metadata", options.get("metadata"), Map.of());
    catalog = OxiaMetadataStore.open("ursa.catalog", options.get("ursa.catalog"), Map.of());
  }

  /** The catalog options that attach to it. */
  public Map<String, String> options() {
    return new HashMap<>(options);
  }

  /** Registers a Kafka topic, whose stream is {@code default/TOPIC-topic-id-ID}. */
  public void createTopic(
      String topic, String topicId, List<Long> logIds, Map<String, String> config) {
    String stream = "default/" + topic + "-topic-id-" + topicId;
    Map<String, String> properties = new HashMap<>(Map.of("lakestream.kafka.source.revision", "1"));
    properties.putAll(config);
    properties.put("lakestream.kafka.managed", "true");
    properties.put("lakestream.kafka.topic.name", topic);
    properties.put("lakestream.kafka.topic.id", topicId);
    String incarnation = UUID.randomUUID().toString();
    String owner = UUID.randomUUID().toString();
    for (int partition = 0; partition < logIds.size(); partition++) {
      String log = stream + "-partition-" + partition;
      storage.put(Key.of("/stream-id/" + logIds.get(partition)), json(Map.of("key", log)));
      catalog.put(
          Key.of("/streams/" + log),
          json(
              Map.of(
                  "streamId",
                  logIds.get(partition),
                  "properties",
                  Map.of(),
                  "deleted",
                  false,
                  "registrationIncarnationId",
                  incarnation,
                  "registrationOwnerToken",
                  owner,
                  "registrationOwnerGeneration",
                  1)));
    }
    catalog.put(
        Key.of("/admin/streams/" + stream),
        json(
            Map.of(
                "partitions",
                logIds.size(),
                "properties",
                properties,
                "_creationKind",
                "NATIVE_CREATE",
                "_incarnationId",
                incarnation,
                "_ownerToken",
                owner,
                "_ownerGeneration",
                1)));
  }

  public void trim(long logId, long firstOffsetKept) {
    storage.put(
        new Key("/mark-deleted-offsets/" + logId, "" + logId),
        ("" + firstOffsetKept).getBytes(UTF_8));
  }

  public void fence(long logId) {
    storage.put(new Key("/stream-write-fences/" + logId, "" + logId), new byte[] {1});
  }

  public List<MetadataStore.Entry> leases(long logId) {
    String folder = "/stream-write-leases/" + logId + "/";
    return storage.scan(new Key(folder, "" + logId), new Key(folder + "\uffff", "" + logId), 100);
  }

  private static byte[] json(Object value) {
    return JSON.valueToTree(value).toString().getBytes(UTF_8);
  }

  @Override
  public void close() {
    storage.close();
    catalog.close();
    wal.close();
    compacted.close();
  }
}
