package dev.lakestream.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.clean.Cleaned;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.compact.CopyReports;
import dev.lakestream.internal.compact.LastErrors;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.operate.Procedures;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.store.ledger.LedgerRecords;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedOutput;
import dev.lakestream.internal.transaction.StagedWork;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.transaction.WriteChain;
import dev.lakestream.internal.transaction.WriteRemains;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.wal.BatchBuilder;
import dev.lakestream.internal.wal.Compression;
import dev.lakestream.internal.wal.WalEntry;
import dev.lakestream.internal.wal.WalObject;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.PlainRecords;
import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.Vectors;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A warehouse that holds every stored form, and the way in which each is read. */
final class StoredForms {
  /**
   * @param keys matches the object keys or record paths of this form
   * @param onlyReads whether {@code use} changes nothing, even if it succeeds
   */
  record Form(String name, String keys, boolean onlyReads, Function<Warehouse, Object> use) {}

  /** Of those that have no version, only the presence counts; or they are a library's. */
  private static final String NOT_FORMS =
      "/stream-id-generator|/stream-write-fences/.*|.*/_iceberg/.*|.*/_last_checkpoint|.*\\.checkpoint\\.parquet|(metadata|iceberg)\\.db.*";

  private static final UUID DECISION = new UUID(1, 1);
  private static final int SCHEMA_ID = 101;

  final TestWarehouse warehouse;
  final StreamDescriptor stream;
  final List<Form> forms;

  /** What is stored, by key or path. */
  final Map<String, byte[]> stored = new TreeMap<>();

  /** The cleaner's next pass deletes the little garbage that there is. */
  static void fill(TestWarehouse warehouse, StubRegistry registry) {
    Warehouse sound = warehouse.sound();
    Storage storage = sound.storage();
    sound.namespaces().create("shop", Map.of("owner", "me"));
    sound
        .streams()
        .drop(warehouse.create("gone", "id INT", "partitions", "1", "table.formats", "none").id());
    assertThat(registry.registerAvro("s", "{'name':'id','type':'int'}")).isEqualTo(SCHEMA_ID);
    warehouse.create("framed", "", "subject", "s", "partitions", "1", "table.formats", "none");
    StreamDescriptor first =
        warehouse.create(
            "orders",
            "id TINYINT, m MAP<STRING, ARRAY<INT>>",
            "partitions",
            "1",
            "table.formats",
            "iceberg,delta");
    warehouse.write(first, 0, "{\"id\":1}", "{\"id\":2}", "{\"id\":300}");
    sound.materializer().compactAll(first);
    StreamDescriptor stream =
        sound
            .streams()
            .alter(
                first.id(),
                edits -> edits.retype(List.of("id"), ColumnType.INT),
                UnaryOperator.identity());
    replay(sound);
    sound.materializer().applyRetention(stream);
    sound.transactions().commitOnce(DECISION, List.of(prepare(warehouse, stream)));
    prepare(warehouse, stream);
    WriteChain chain = chain(sound, stream);
    chain.commit(chain.begin(), WriteChain.NO_EPOCH, new StagedOutput(stream.ref(), Map.of()), "n");
    new Cursors(storage, stream.log(0)).storeMirrored("group", 1, null);
    new Cursors(storage, stream.log(0)).store("c", 1);
    storage.ledgers().append(storage, "other", "transaction", new byte[1]);
    new LastErrors(storage).put(stream.ref(), LastErrors.Step.PLAN, "failed");
    new CopyReports(storage, stream)
        .put("c", new CopyReports.Report(List.of(1L), 0, "there", null));
    TrimMarks.announce(storage, stream.log(0), 1, Duration.ofHours(1));
    WalEntry entry = anyEntry();
    storage
        .objects()
        .put(
            "wal/2020/01/01/00/00/00/" + UUID.randomUUID(),
            WalObject.of(Map.of(stream.log(0).logId(), List.of(entry))).bytes());
    warehouse.clock.advance(Duration.ofMinutes(1));
    sound.cleaner().clean(Cleaner.MIN_GRACE, () -> false);
    warehouse.clock.advance(Cleaner.MIN_GRACE.plusMinutes(1));
  }

  /** Of a warehouse that was filled, by this release or an earlier one. */
  StoredForms(TestWarehouse warehouse) {
    this.warehouse = warehouse;
    stream = warehouse.sound().streams().load(StreamId.parse("orders"));
    long end = warehouse.index(stream, 0).fetchEndOffset();
    Function<Warehouse, Object> read =
        on -> PlainRecords.read(on.storage(), on.streams().load(stream.id()), 0, end);
    Function<Warehouse, Object> staged = on -> new StagedWork(on.storage(), stream.ref()).list();
    Function<Warehouse, Object> journal = on -> new Journal(on.storage(), stream.ref()).fetchLast();
    Function<Warehouse, Object> open = on -> on(on.storage()).namespaces().list();
    Function<Warehouse, Object> decide =
        done(on -> on.transactions().commitOnce(DECISION, List.of()));
    forms =
        List.of(
            new Form("warehouse object", "lakestream.json", true, open),
            new Form("warehouse record", "/lakestream/warehouse", false, open),
            new Form(
                "namespace",
                "/lakestream/namespaces/.*",
                true,
                on -> on.namespaces().properties("shop")),
            new Form("stream", "/lakestream/streams/default/orders", true, read),
            new Form(
                "stream with a subject",
                "/lakestream/streams/default/framed",
                true,
                StoredForms::decodeFramed),
            new Form(
                "dropped stream",
                "/lakestream/dropped/.*",
                true,
                on -> new OwnedStreams(on.storage(), on.tables()).listDropped()),
            new Form(
                "cursor",
                "/lakestream/cursors/.*",
                true,
                on -> new Cursors(on.storage(), stream.log(0)).fetchAll()),
            new Form(
                "trim mark",
                "/mark-deleted-offsets/.*",
                true,
                on -> TrimMarks.fetch(on.storage(), stream.log(0))),
            new Form("index record", "\\d{20}-.*", true, read),
            new Form("staging record", "/lakestream/staging/.*", true, staged),
            new Form("staging manifest", "wal/staged/.*/manifest", true, staged),
            new Form("decision", "/lakestream/decisions/.*", false, decide),
            new Form("decision manifest", "manifests/decisions/.*", false, decide),
            new Form(
                "writer record",
                "/lakestream/writers/.*",
                true,
                on -> new WriteRemains(on.storage(), on.streams()).fetchUnfinishedWrites()),
            new Form(
                "receipt", "/lakestream/receipts/.*", true, on -> chain(on, stream).fetchLast()),
            new Form("write manifest", "manifests/writes/.*", false, StoredForms::clean),
            new Form("journal head", "/lakestream/journals/.*", true, journal),
            new Form("journal entry", "manifests/journal/.*", true, journal),
            new Form(
                "index position",
                "/lakestream/index-positions/.*",
                true,
                on -> new IndexFollower(on.storage()).fetchPosition(stream)),
            new Form(
                "settled offsets",
                "/lakestream/settled/.*",
                false,
                done(on -> on.materializer().applyRetention(stream))),
            new Form(
                "last error",
                "/lakestream/errors/.*",
                true,
                on -> new LastErrors(on.storage()).find(stream.ref(), LastErrors.Step.PLAN)),
            new Form(
                "copy report",
                "/lakestream/copies/.*",
                true,
                on -> new CopyReports(on.storage(), stream).fetch("c")),
            new Form(
                "ledger",
                "/lakestream/ledgers/.*",
                true,
                on -> new LedgerRecords(on.storage(), "other").list()),
            new Form("replay round", "/lakestream/replays/.*", false, StoredForms::replay),
            new Form("replay choice", ".*/_replays/.*", false, StoredForms::replay),
            new Form("sightings", "manifests/cleaner/.*", false, StoredForms::clean),
            new Form("WAL object", "wal/2020/.*", false, StoredForms::clean),
            new Form("Parquet file", ".*/_data/.*", true, read),
            new Form(
                "Delta log",
                ".*/_delta_log/\\d+\\.json",
                false,
                done(on -> on.tables().rebuild(stream))));
    collect();
  }

  private static Function<Warehouse, Object> done(Consumer<Warehouse> step) {
    return on -> {
      step.accept(on);
      return true;
    };
  }

  private static Object decodeFramed(Warehouse on) {
    StreamDescriptor framed = on.streams().load(StreamId.parse("framed"));
    StructVector rows = StructVector.of(framed.schema().columns(), 1);
    byte[] value = StubRegistry.framed(SCHEMA_ID, 2);
    try {
      framed.codec(1).decode(value, 0, value.length, rows);
      return Vectors.toJava(rows);
    } catch (BadRecordException e) {
      return e.getMessage();
    }
  }

  private static WalEntry anyEntry() {
    BatchBuilder batch = new BatchBuilder();
    batch.append(1, null, 0, null, 0, List.of());
    return batch.finish(Compression.LZ4);
  }

  private static WriteChain chain(Warehouse on, StreamDescriptor stream) {
    return new WriteChain(on.storage(), on.streams(), stream.ref(), "c");
  }

  private static PreparedCommit prepare(TestWarehouse warehouse, StreamDescriptor stream) {
    try (StagedWriter writer =
        new StagedWriter(warehouse.storage(), stream, UUID.randomUUID(), 0)) {
      TestWarehouse.append(writer, 0, "{\"id\":4}");
      return writer.prepare().orElseThrow();
    }
  }

  private static Object replay(Warehouse on) {
    return Procedures.find("sys", "replay_dead_letters").orElseThrow().call(on, List.of("orders"));
  }

  /** Throws what the pass reports. */
  private static Object clean(Warehouse on) {
    Cleaned cleaned = on.cleaner().clean(Cleaner.MIN_GRACE, () -> false);
    Stream.concat(cleaned.failures().values().stream(), cleaned.sharedFailures().stream())
        .forEach(
            failure -> {
              throw failure;
            });
    return cleaned;
  }

  /** With no registry, which a load would ask. */
  Warehouse on(Storage storage) {
    return new Warehouse(storage, warehouse::iceberg, () -> {});
  }

  private void collect() {
    ObjectStore objects = warehouse.storage().objects();
    objects.list("").stream()
        .map(ObjectStore.Listed::key)
        .filter(key -> !key.matches(NOT_FORMS))
        .forEach(key -> stored.put(key, objects.get(key)));
    try (Connection sqlite =
            DriverManager.getConnection("jdbc:sqlite:" + warehouse.folder.resolve("metadata.db"));
        ResultSet rows =
            sqlite.createStatement().executeQuery("SELECT parent || name, value FROM records")) {
      while (rows.next()) {
        stored.put(rows.getString(1), rows.getBytes(2));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    // An indexed WAL object is read by its index record, which has the version.
    stored.keySet().removeIf(key -> key.matches(NOT_FORMS + "|wal/(?!2020/).*(?<!/manifest)"));
    assertThat(stored.keySet())
        .allMatch(
            key -> forms.stream().anyMatch(form -> key.matches(form.keys())),
            "is of a form that is listed here");
  }

  List<String> keysOf(Form form) {
    List<String> keys = stored.keySet().stream().filter(key -> key.matches(form.keys())).toList();
    assertThat(keys).as(form.name()).isNotEmpty();
    return keys;
  }

  static boolean isManifest(byte[] bytes) {
    return bytes[0] == 0x1f;
  }
}
