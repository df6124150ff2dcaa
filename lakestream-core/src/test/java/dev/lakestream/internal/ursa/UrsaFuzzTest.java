package dev.lakestream.internal.ursa;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.wal.BatchBuilder;
import dev.lakestream.internal.wal.Compression;
import dev.lakestream.internal.wal.WalEntry;
import dev.lakestream.internal.wal.WalObject;
import dev.lakestream.testing.Failures;
import dev.lakestream.testing.Fuzz;
import dev.lakestream.testing.JsonMutations;
import dev.lakestream.testing.Mutations;
import dev.lakestream.testing.Overlay;
import dev.lakestream.testing.PlainRecords;
import dev.lakestream.testing.ScratchWarehouse;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** What an attached cluster has stored, laid out in the embedded stores. */
@PropertyDefaults(tries = 1, shrinking = ShrinkingMode.OFF)
class UrsaFuzzTest {
  private static final long LOG = 900;
  private static final String STREAM = "/admin/streams/default/orders";
  private static final String PARTITION = "/streams/default/orders-partition-0";
  private static final String PARQUET = "compacted/default/orders/u.parquet";
  private static final String COMPANION = "compacted/default/orders/u.index";
  private static final String WAL = "wal/w";

  private ScratchWarehouse scratch;
  private Storage real;
  private Overlay overlay;
  private Key walRecord;
  private Key compactedRecord;

  /** Offsets 0 to 3 are compacted, in two entries, and 4 to 7 are in the WAL. */
  @BeforeProperty
  void store() throws IOException {
    scratch = new ScratchWarehouse();
    real = scratch.warehouse.storage();
    overlay = new Overlay(real);
    put(
        STREAM,
        "{'partitions':1,'properties':{'a':'b'},'_incarnationId':'i','_ownerToken':'t','_ownerGeneration':1}");
    put(
        PARTITION,
        "{'streamId':900,'deleted':false,'registrationIncarnationId':'i','registrationOwnerToken':'t','registrationOwnerGeneration':1}");

    storeCompacted(List.of(entry(0), entry(2)));
    byte[] name = "u.parquet".getBytes(UTF_8);
    byte[] files =
        ByteBuffer.allocate(12 + name.length).putLong(3).putInt(name.length).put(name).array();
    compactedRecord =
        append(
            new IndexValue(
                "u.parquet",
                IndexValue.FileType.PARQUET,
                true,
                4,
                9,
                9,
                0,
                1,
                List.of(),
                Map.of("CompactedObjectFileIndex", Base64.getEncoder().encodeToString(files))));

    WalObject object = WalObject.of(Map.of(LOG, List.of(entry(4), entry(6))));
    real.objects().put(WAL, object.bytes());
    walRecord =
        append(
            new IndexValue(
                "w",
                IndexValue.FileType.RAW,
                true,
                4,
                object.dataSize(),
                object.dataSize(),
                -1,
                2,
                List.of(2, 4),
                Map.of()));
  }

  @AfterProperty
  void close() {
    scratch.close();
  }

  private void put(String path, String json) {
    real.metadata().put(Key.of(path), json.replace('\'', '"').getBytes(UTF_8));
  }

  private Key append(IndexValue value) {
    return real.metadata()
        .append(IndexKey.sequence(LOG), value.toBytes(), value.recordCount(), value.payloadBytes())
        .key();
  }

  private static WalEntry entry(int first) {
    BatchBuilder batch = new BatchBuilder();
    for (int id = first; id < first + 2; id++) {
      batch.append(id, null, 0, new byte[] {(byte) id}, 1, List.of());
    }
    return batch.finish(Compression.LZ4);
  }

  private void storeCompacted(List<WalEntry> entries) throws IOException {
    Path file = scratch.warehouse.folder.resolve("ursa.parquet");
    MessageType type = MessageTypeParser.parseMessageType("message m { required binary payload; }");
    try (var parquet =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(new PlainParquetConfiguration())
            .withType(type)
            .withCompressionCodec(CompressionCodecName.ZSTD)
            .build()) {
      for (WalEntry entry : entries) {
        parquet.write(
            new SimpleGroup(type).append("payload", Binary.fromConstantByteArray(entry.payload())));
      }
    }
    real.objects().put(PARQUET, Files.readAllBytes(file));
    ByteArrayOutputStream companion = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(companion)) {
      String rows = "{\"0\":0,\"2\":1}";
      out.writeInt(2);
      out.writeShort(0);
      out.writeInt(Integer.MAX_VALUE);
      out.writeInt(rows.length());
      out.writeBytes(rows);
    }
    real.objects().put(COMPANION, Mutations.gzip(companion.toByteArray()));
  }

  private StreamDescriptor load() {
    return new UrsaStreams(overlay.storage, overlay.storage.metadata(), ZoneOffset.UTC)
        .load(StreamId.parse("orders"));
  }

  private void fuzzObject(Fuzz fuzz, String key, Fuzz.Mutation mutation) {
    StreamDescriptor stream = load();
    fuzz.run(
        real.objects().get(key),
        mutation,
        overlay.reading(key, () -> PlainRecords.read(overlay.storage, stream, 1, 8)));
  }

  @Property(seed = "1")
  void filesAreAsWrittenOrRefused(@ForAll long seed) {
    assertThat(PlainRecords.read(overlay.storage, load(), 0, 8)).hasSize(8);
    fuzzObject(new Fuzz("Ursa WAL object", seed, 100).naming(WAL).guarded(), WAL, Mutations::once);
    fuzzObject(
        new Fuzz("Ursa Parquet file", seed, 200).naming(PARQUET).guarded(),
        PARQUET,
        Mutations::once);
    fuzzObject(
        new Fuzz("Ursa companion", seed, 100).naming(COMPANION).guarded(),
        COMPANION,
        Mutations::once);
    fuzzObject(
        new Fuzz("Ursa companion, CRC repaired", seed, 200).naming(COMPANION, PARQUET),
        COMPANION,
        Mutations.insideGzip(Mutations::once));
  }

  @Property(seed = "2")
  void recordsAreReadOrRefused(@ForAll long seed) {
    StreamDescriptor stream = load();
    for (Key key : List.of(walRecord, compactedRecord)) {
      new Fuzz("Ursa index record", seed, 150)
          .naming("default.orders", "is not an object key")
          .run(
              real.metadata().get(key).orElseThrow().value(),
              Mutations::once,
              overlay.reading(key.path(), () -> PlainRecords.read(overlay.storage, stream, 0, 8)));
    }
    for (String path : List.of(STREAM, PARTITION)) {
      new Fuzz("Ursa catalog record", seed, 100)
          .naming("orders")
          .run(
              real.metadata().get(Key.of(path)).orElseThrow().value(),
              JsonMutations::once,
              overlay.reading(path, () -> load().logs()));
    }
  }

  @Example
  void aNewerWalObjectAndTooManyPartitionsAreRefused() {
    StreamDescriptor stream = load();
    overlay.replaced.put(WAL, ByteBuffer.wrap(real.objects().get(WAL)).putInt(4, 4).array());
    Failures.assertFails(
        INVALID, () -> PlainRecords.read(overlay.storage, stream, 0, 8), WAL, "Upgrade");

    put(STREAM, "{'partitions':2000000000}");
    Failures.assertFails(INVALID, this::load, "default.orders", Limit.PARTITIONS.amount());
    assertThat(new UrsaStreams(real, real.metadata(), ZoneOffset.UTC).listAll()).isEmpty();
  }
}
