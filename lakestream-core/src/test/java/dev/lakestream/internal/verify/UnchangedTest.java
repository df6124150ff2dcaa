package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static dev.lakestream.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.delta.DeltaTables;
import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.iceberg.IcebergTables;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.local.SqliteMetadataStore;
import dev.lakestream.internal.table.Tables;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.testing.TestWarehouse;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A check writes nothing, and takes no failure of a store for damage. */
@Timeout(120)
class UnchangedTest {
  private static final Set<String> READS =
      Set.of(
          "get", "floor", "higher", "scan", "children", "startingWith", "findSize", "list", "uri");

  @Test
  void leavesEveryFileAsItWasAndCreatesNone(@TempDir Path folder) throws IOException {
    Path root = folder.resolve("lake");
    WarehouseConfig config = WarehouseConfig.of(Map.of("warehouse", root.toString()));
    assertFails(NOT_FOUND, () -> verify(config), "There is no warehouse");
    assertThat(root).doesNotExist();

    new SqliteMetadataStore(root.resolve("metadata.db"), InstantSource.system()).close();
    Map<Path, ByteBuffer> empty = contents(root);
    assertFails(NOT_FOUND, () -> verify(config), "There is no warehouse");
    assertThat(contents(root)).isEqualTo(empty);

    try (TestWarehouse warehouse = new TestWarehouse(root)) {
      fill(warehouse);
    }
    Map<Path, ByteBuffer> before = contents(root);
    assertThat(verify(config)).isEqualTo(new Report(List.of(), 0, 0, 1, 4));
    assertThat(contents(root)).isEqualTo(before);

    Files.delete(root.resolve("iceberg.db"));
    before = contents(root);
    assertThat(verify(config).findings())
        .extracting(Finding::fault)
        .containsExactly(Fault.MISSING_TABLE, Fault.MISSING_TABLE);
    assertThat(contents(root)).isEqualTo(before);
  }

  @Test
  void needsOnlyReadsAndFailsWhereverAStoreDoes(@TempDir Path folder) throws IOException {
    try (TestWarehouse warehouse = new TestWarehouse(folder)) {
      fill(warehouse);
      AtomicInteger readsLeft = new AtomicInteger(Integer.MAX_VALUE);
      Storage storage =
          warehouse
              .storage()
              .withObjects(readOnly(ObjectStore.class, warehouse.storage().objects(), readsLeft))
              .withMetadata(
                  readOnly(MetadataStore.class, warehouse.storage().metadata(), readsLeft));
      Catalog catalog =
          IcebergCatalogs.openToRead(
              storage,
              WarehouseConfig.of(Map.of("warehouse", folder.toString())).icebergProperties());
      try (Closeable unused = (Closeable) catalog) {
        Verifier verifier =
            Verifier.of(
                storage,
                new Tables(
                    storage,
                    List.of(new IcebergTables(storage, () -> catalog), new DeltaTables(storage))));
        assertThat(verifier.verify().findings()).isEmpty();
        int reads = Integer.MAX_VALUE - readsLeft.get();
        for (int allowed = 0; allowed < reads - 10; allowed += 3) {
          readsLeft.set(allowed);
          assertFails(UNAVAILABLE, verifier::verify, "The store is down");
        }
      }
    }
  }

  private static Report verify(WarehouseConfig config) {
    return Warehouse.verify(config, Verifier.ALL_STREAMS, Verifier.Depth.FULL);
  }

  private static void fill(TestWarehouse warehouse) {
    StreamDescriptor stream =
        warehouse.create("events", "id INT", "partitions", "2", "table.formats", "iceberg,delta");
    warehouse.write(stream, 0, "{\"id\":1}", "not JSON");
    warehouse.write(stream, 1, "{\"id\":2}");
    warehouse.sound().materializer().compactAll(stream);
    warehouse.write(stream, 1, "{\"id\":3}");
  }

  private static <T> T readOnly(Class<T> type, T store, AtomicInteger readsLeft) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              assertThat(method.getName()).isIn(READS);
              // Iceberg itself would try a table's metadata file again for over a minute.
              boolean isSpared =
                  method.getName().equals("uri")
                      || String.valueOf(arguments[0]).endsWith(".metadata.json");
              if (!isSpared && readsLeft.getAndDecrement() <= 0) {
                throw UNAVAILABLE.error("The store is down");
              }
              try {
                return method.invoke(store, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  private static Map<Path, ByteBuffer> contents(Path root) throws IOException {
    Map<Path, ByteBuffer> contents = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.toList()) {
        contents.put(
            path,
            ByteBuffer.wrap(Files.isDirectory(path) ? new byte[0] : Files.readAllBytes(path)));
      }
    }
    return contents;
  }
}
