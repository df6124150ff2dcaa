package dev.lakestream.internal.clean;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.CompactionPlanner;
import dev.lakestream.internal.compact.Compactor;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.WarehouseTest;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A stream of one partition whose records count up from 0, and ways to clean it. */
abstract class CleanTest extends WarehouseTest {
  static final Duration GRACE = Cleaner.DEFAULT_GRACE;

  StreamDescriptor stream;
  int written;

  void create(String... options) {
    stream =
        warehouse.create(
            "orders",
            "id INT",
            Stream.concat(Stream.of("partitions", "1"), Stream.of(options)).toArray(String[]::new));
  }

  static String value(int id) {
    return "{\"id\":" + id + "}";
  }

  void write() {
    warehouse.write(stream, 0, value(written++));
  }

  void commitFiles(int count) {
    for (int i = 0; i < count; i++) {
      write();
      materializer().compactAll(stream);
    }
  }

  /** Leaves the stream idle for long enough that all its files are merged. */
  void merge(Warehouse on) {
    warehouse.clock.advance(Duration.ofMinutes(15));
    on.materializer().mergeAll(stream);
  }

  PreparedCommit prepare(int id) {
    try (StagedWriter writer =
        new StagedWriter(warehouse.storage(), stream, UUID.randomUUID(), 0)) {
      TestWarehouse.append(writer, 0, value(id));
      return writer.prepare().orElseThrow();
    }
  }

  /** Writes files for all that is in the WAL, and commits none. */
  List<CompactedRange> compact() {
    return new CompactionPlanner(warehouse.storage())
        .planAll(stream).stream()
            .flatMap(task -> Compactor.run(warehouse.storage(), stream, task, () -> false).stream())
            .toList();
  }

  Materializer materializer() {
    return warehouse.sound().materializer();
  }

  Journal journal() {
    return new Journal(warehouse.storage(), stream.ref());
  }

  /** Each pass has a new cleaner, as after a restart. */
  static Cleaned clean(Warehouse on) {
    return on.cleaner().clean(GRACE, () -> false);
  }

  Cleaned clean() {
    Cleaned cleaned = clean(warehouse.sound());
    assertThat(cleaned.failures()).isEmpty();
    assertThat(cleaned.sharedFailures()).isEmpty();
    return cleaned;
  }

  /** Enough passes, far enough apart, for all garbage to go. */
  void settle() {
    settle(this::clean);
  }

  void settle(Warehouse on) {
    settle(() -> clean(on));
  }

  private void settle(Runnable pass) {
    for (int i = 0; i < 5; i++) {
      pass.run();
      warehouse.clock.advance(GRACE);
    }
  }

  List<String> keys(String folder) {
    return warehouse.storage().objects().list(folder).stream()
        .map(ObjectStore.Listed::key)
        .toList();
  }

  List<String> dataFiles() {
    return keys(stream.folder() + "/_data");
  }

  void assertStreamIsWhole() {
    assertThat(warehouse.values(stream, 0))
        .isEqualTo(IntStream.range(0, written).mapToObj(CleanTest::value).toList());
  }

  void assertStreamAndTableAreWhole() {
    assertStreamIsWhole();
    assertThat(warehouse.tableColumn("orders", "id"))
        .containsExactlyInAnyOrderElementsOf(IntStream.range(0, written).boxed().toList());
  }

  /** The path of every metadata record. */
  List<String> recordPaths() {
    try (Connection sqlite =
            DriverManager.getConnection("jdbc:sqlite:" + warehouse.folder.resolve("metadata.db"));
        ResultSet rows =
            sqlite.createStatement().executeQuery("SELECT parent || name FROM records")) {
      List<String> paths = new ArrayList<>();
      while (rows.next()) {
        paths.add(rows.getString(1));
      }
      return paths;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Its scans of the keys that start so give, ever after, what they give in a pass made now. */
  Warehouse frozenAt(String prefix) {
    Map<Key, List<MetadataStore.Entry>> answers = new ConcurrentHashMap<>();
    Warehouse frozen =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public List<Entry> scan(Key from, Key until, int limit) {
                    return from.path().startsWith(prefix) && !until.path().contains("probe")
                        ? answers.computeIfAbsent(from, first -> super.scan(from, until, limit))
                        : super.scan(from, until, limit);
                  }
                });
    clean(frozen);
    return frozen;
  }

  /** It can neither list nor read an object whose key has that part. */
  Warehouse without(String part) {
    return warehouse.throughObjects(
        store ->
            new ForwardingObjectStore(store) {
              @Override
              public List<Listed> list(String folder) {
                return super.list(check(folder));
              }

              @Override
              public byte[] get(String key) {
                return super.get(check(key));
              }

              private String check(String key) {
                if (key.contains(part)) {
                  throw LakestreamException.Kind.UNAVAILABLE.error("injected: no %s", part);
                }
                return key;
              }
            });
  }
}
