package dev.lakestream.internal.registry;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static dev.lakestream.testing.Failures.assertFails;
import static dev.lakestream.testing.StubRegistry.framed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.wal.WalObject;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.UrsaCluster;
import dev.lakestream.testing.Vectors;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class AttachedSubjectsIT {
  private static final StreamId ORDERS = StreamId.parse("orders");
  private static final String TOPIC_ID = "A".repeat(22);
  private static final long LOG = 7;

  private final UrsaCluster cluster = new UrsaCluster();
  private final StubRegistry registry = new StubRegistry();
  private Warehouse warehouse;
  private int first;

  @BeforeEach
  void attach() {
    cluster.createTopic("orders", TOPIC_ID, List.of(LOG), Map.of());
    cluster.createTopic("plain", "B".repeat(22), List.of(9L), Map.of());
    first = registry.registerAvro("orders-value", RegistryTest.ID);
    warehouse = open();
  }

  private Warehouse open() {
    Map<String, String> options = cluster.options();
    options.put("schema-registry.url", registry.url());
    return Warehouse.open(WarehouseConfig.of(options));
  }

  @AfterEach
  void detach() {
    warehouse.close();
    registry.close();
    cluster.close();
  }

  @Test
  void aTopicHasItsSubjectsColumnsInParquetAndInTheWal(@TempDir Path folder) throws IOException {
    StreamDescriptor planned = warehouse.streams().load(ORDERS);
    int second =
        registry.registerAvro("orders-value", RegistryTest.ID + ",{'name':'n','type':'int'}");
    write(planned, framed(first, 2), framed(second, 4, 6));
    compactAsUrsa(folder.resolve("ursa.parquet"));
    warehouse.close();
    warehouse = open();
    StreamDescriptor stream = warehouse.streams().load(ORDERS);
    write(stream, null, framed(second, 8, 10), framed(999, 2));

    assertThat(stream.schemas()).startsWith(planned.schema());
    assertThat(read(stream, 0, 4)).isEqualTo("[[1, null], [2, 3], [null, null], [4, 5]]");
    assertThat(read(planned, 0, 4)).isEqualTo("[[1], [2], [null], [4]]");
    assertThat(read(planned, 2, 3)).isEqualTo("[[null]]");
    assertFails(INVALID, () -> read(stream, 0, 5), "offset 4", "id 999", "no dead letters");
  }

  @Test
  void aTopicWithNoSubjectIsRawButAnOutageNeverMakesOneLookSo() {
    registry.failWith(503);
    assertThat(warehouse.streams().listAll()).hasSize(2);
    assertFails(UNAVAILABLE, () -> warehouse.streams().load(ORDERS), "HTTP 503");
    registry.recover();

    assertThat(StreamSelection.matching(Pattern.compile(".*")).resolve(warehouse.streams()))
        .map(RegistryTest::columns)
        .containsExactly("id INT NOT NULL", "value BYTES");
  }

  private void write(StreamDescriptor stream, byte[]... values) {
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      for (byte[] value : values) {
        writer.append(0, 1, null, 0, value, value == null ? 0 : value.length, List.of());
      }
      writer.flush();
    }
  }

  private String read(StreamDescriptor stream, long from, long until) {
    List<Object> rows = new ArrayList<>();
    try (StreamScanner<RowBatch> scanner =
        StreamScanner.ofRows(
            warehouse.storage(),
            stream.schema().userTableColumns(),
            TrimPolicy.FAIL,
            ScanListener.NONE)) {
      scanner.add("", new LogSlice(stream, 0, from, until));
      for (Fetched<RowBatch> step = scanner.take(); step != null; step = scanner.take()) {
        if (step.batch() != null) {
          rows.addAll(Vectors.toJava(step.batch().rows()));
        }
      }
    }
    return rows.toString();
  }

  /** Moves the log's only entry into a Parquet file with its companion, and swaps the index. */
  private void compactAsUrsa(Path file) throws IOException {
    MetadataStore.Entry indexed =
        cluster
            .storage
            .floor(new IndexKey(LOG, Long.MAX_VALUE, Long.MAX_VALUE).toKey())
            .orElseThrow();
    String location = IndexValue.parse(indexed.value()).location();
    byte[] object = cluster.wal.get(location);
    WalObject.EntryRange entry = WalObject.locate(object, LOG).get(0);
    MessageType type = MessageTypeParser.parseMessageType("message m { required binary payload; }");
    try (ParquetWriter<Group> parquet =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(new PlainParquetConfiguration())
            .withType(type)
            .build()) {
      parquet.write(
          new SimpleGroup(type)
              .append(
                  "payload",
                  Binary.fromConstantByteArray(object, entry.position(), entry.length())));
    }
    ByteArrayOutputStream companion = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(new GZIPOutputStream(companion))) {
      String rowsByOffset = "{\"0\":0}";
      out.writeInt(Integer.MAX_VALUE);
      out.writeInt(rowsByOffset.length());
      out.writeBytes(rowsByOffset);
    }
    String folder = "default/orders-topic-id-" + TOPIC_ID + "/";
    cluster.compacted.put(folder + "u.parquet", Files.readAllBytes(file));
    cluster.compacted.put(folder + "u.index", companion.toByteArray());
    byte[] name = "u.parquet".getBytes(UTF_8);
    ByteBuffer files =
        ByteBuffer.allocate(12 + name.length)
            .putLong(entry.recordCount() - 1)
            .putInt(name.length)
            .put(name);
    IndexValue swapped =
        new IndexValue(
            "u.parquet",
            IndexValue.FileType.PARQUET,
            true,
            entry.recordCount(),
            entry.length(),
            entry.length(),
            0,
            1,
            List.of(),
            Map.of("CompactedObjectFileIndex", Base64.getEncoder().encodeToString(files.array())));
    cluster.storage.put(indexed.key(), swapped.toBytes());
    cluster.wal.delete(location);
  }
}
