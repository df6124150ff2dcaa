package dev.lakestream.api;

import static dev.lakestream.api.LakestreamException.Kind.ALREADY_EXISTS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Key;
import dev.lakestream.testing.Race;
import dev.lakestream.testing.WarehouseTest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamCatalogTest extends WarehouseTest {
  private static final StreamId ORDERS = StreamId.parse("orders");

  @Test
  void keepsNamespaces() {
    StreamCatalog catalog = warehouse.api();
    catalog.createNamespace("Läden", Map.of("owner", "ops"));
    assertFails(ALREADY_EXISTS, () -> catalog.createNamespace("Läden", Map.of()), "Läden");
    assertFails(INVALID, () -> catalog.createNamespace("a/b", Map.of()), "a/b", "letters");
    assertThat(catalog.listNamespaces()).containsExactly("Läden", "default");
    catalog.replaceNamespaceProperties("Läden", Map.of("owner", "sales"));
    assertThat(catalog.loadNamespaceProperties("Läden")).isEqualTo(Map.of("owner", "sales"));

    StreamId stream = StreamId.parse("Läden.注文.v2");
    catalog.createStream(stream, "id INT", Map.of());
    assertThat(catalog.listStreams("Läden")).containsExactly(stream);
    assertFails(INVALID, () -> catalog.dropNamespace("Läden"), "holds streams");
    catalog.dropStream(stream);
    catalog.dropNamespace("Läden");
    assertThat(catalog.namespaceExists("Läden")).isFalse();
    assertFails(
        NOT_FOUND, () -> catalog.createStream(stream, "id INT", Map.of()), "Läden", "Create it");
  }

  @Test
  void describesAndAltersStreams() {
    StreamCatalog catalog = warehouse.api();
    catalog.createStream(
        ORDERS, "id bigint not null, `a b` ARRAY<ROW<x DECIMAL(5,2)>>", Map.of("format", "JSON"));
    assertThat(catalog.loadStream(ORDERS).columns())
        .isEqualTo("id BIGINT NOT NULL, `a b` ARRAY<ROW<x DECIMAL(5,2)>>");
    assertThat(catalog.loadStream(ORDERS).partitionCount()).isEqualTo(4);

    StreamMetadata grown =
        catalog.setStreamOptions(ORDERS, Map.of("partitions", "6", "table.freshness", "10s"));
    assertThat(grown.partitionCount()).isEqualTo(6);
    assertThat(grown.options())
        .isEqualTo(Map.of("format", "JSON", "partitions", "6", "table.freshness", "10s"));
    assertThat(warehouse.sound().streams().load(ORDERS).logIds()).doesNotHaveDuplicates();
    assertFails(
        INVALID,
        () -> catalog.setStreamOptions(ORDERS, Map.of("partitions", "2")),
        "from 6 partitions to 2");
    assertFails(
        INVALID,
        () -> catalog.setStreamOptions(ORDERS, Map.of("key.fields", "id")),
        "key.fields",
        "fixed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id INT | partition | 3 | Unknown option 'partition' | partitions",
        "id INT | partitions | 0 | 'partitions' to '0' | from 1 to 10000",
        "id INT | format | xml | option 'format' | protobuf, raw",
        "id INT | table.freshness | 5 | option 'table.freshness' | with its unit",
        "id INT | table.target-file-size | 0 MB | table.target-file-size | above 0",
        "id INT | key.fields | nope | use 'nope' | id INT",
        "id INT | format | raw | raw | BYTES",
        "_stream_offset INT | format | json | _stream_offset | Rename",
        "t TIMESTAMP(9) | format | json | column 't' | TIMESTAMP(6)"
      })
  void refusesBadDefinitions(
      String columns, String option, String value, String cause, String fix) {
    assertFails(
        INVALID,
        () -> warehouse.api().createStream(ORDERS, columns, Map.of(option, value)),
        cause,
        fix);
    assertThat(warehouse.api().streamExists(ORDERS)).isFalse();
  }

  @Test
  void aReusedNameStartsEmptyAndStopsOldWritersAndReaders() {
    StreamDescriptor first = warehouse.create("orders", "id INT", "partitions", "1");
    warehouse.write(first, 0, "{\"id\":1}");
    warehouse.sound().materializer().compactAll(first);
    StreamCatalog catalog = warehouse.api();
    StreamWriter writer = catalog.openWriter(ORDERS);
    StreamReader reader = catalog.openReader(ORDERS, Map.of(0, 1L));

    catalog.dropStream(ORDERS);
    assertThat(warehouse.iceberg().tableExists(TableIdentifier.of("default", "orders"))).isFalse();
    StreamDescriptor second = warehouse.create("orders", "name STRING", "partitions", "1");

    CompletableFuture<Position> acknowledgement = writer.write(Message.of(new byte[1]));
    assertFails(NOT_FOUND, writer::close, "default.orders", "dropped");
    assertThatThrownBy(acknowledgement::join).hasMessageContaining("dropped");
    assertFails(NOT_FOUND, () -> reader.poll(Duration.ZERO), "dropped");
    assertFails(NOT_FOUND, () -> warehouse.sound().materializer().catchUp(first), "dropped");
    assertThat(warehouse.values(second, 0)).isEmpty();
    assertThat(warehouse.tableColumn("orders", "name")).isEmpty();
  }

  @Test
  void onlyOneOfSeveralCreatorsWins() throws Exception {
    List<Boolean> won =
        Race.run(
            4,
            creator -> {
              try {
                warehouse.create("orders", "id INT");
                return true;
              } catch (LakestreamException e) {
                assertThat(e.kind()).isEqualTo(ALREADY_EXISTS);
                return false;
              }
            });
    assertThat(won).containsOnlyOnce(true);
  }

  @Test
  void leavesSomebodyElsesTableAlone() {
    TableIdentifier name = TableIdentifier.of("default", "orders");
    warehouse
        .iceberg()
        .createTable(name, new Schema(Types.NestedField.optional(1, "x", Types.IntegerType.get())));
    assertFails(
        ALREADY_EXISTS,
        () -> warehouse.create("orders", "id INT"),
        "default.orders",
        "table.formats");

    warehouse.create("orders", "id INT", "table.formats", "none");
    warehouse.api().dropStream(ORDERS);
    assertThat(warehouse.iceberg().tableExists(name)).isTrue();
  }

  @Test
  void namesAMissingStreamAndItsWarehouse() {
    assertFails(
        NOT_FOUND,
        () -> warehouse.api().loadStream(ORDERS),
        "default.orders",
        warehouse.folder.toString());
  }

  @Test
  void worksInAFolderWithAnAwkwardName(@TempDir Path parent) {
    Path folder = parent.resolve("a b%20?x=1#'");
    try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", "file://" + folder))) {
      catalog.createStream(ORDERS, "id INT", Map.of());
      assertThat(catalog.listStreams("default")).containsExactly(ORDERS);
    }
    assertThat(parent.toFile().list()).containsExactly(folder.getFileName().toString());
    assertThat(folder.resolve("iceberg.db")).isNotEmptyFile();
  }

  @Test
  void refusesANewerWarehouse() {
    warehouse
        .storage()
        .metadata()
        .put(Key.of("/lakestream/warehouse"), "{\"formatVersion\":2}".getBytes(UTF_8));
    assertFails(
        INVALID, () -> warehouse.throughMetadata(store -> store), "format version 2", "Upgrade");
  }
}
