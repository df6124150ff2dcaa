package dev.lakestream.internal.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.WarehouseTest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IcebergTableTest extends WarehouseTest {
  private StreamDescriptor stream;

  @BeforeEach
  void createStream() {
    stream = warehouse.create("orders", "id INT, at ROW<x INT>", "partitions", "2");
  }

  private void writeAndCompact(int partition, int id) {
    warehouse.write(stream, partition, "{\"id\":" + id + "}");
    warehouse.sound().materializer().compactAll(stream);
  }

  private List<String> files(Expression filter) throws IOException {
    try (CloseableIterable<FileScanTask> tasks =
        warehouse.table("orders").newScan().filter(filter).planFiles()) {
      List<String> files = new ArrayList<>();
      CloseableIterable.transform(
              CloseableIterable.transform(tasks, FileScanTask::file), DataFile::location)
          .forEach(files::add);
      return files;
    }
  }

  @Test
  void theTablesFilesAreExactlyThoseThatTheIndexNames() throws IOException {
    writeAndCompact(0, 1);
    writeAndCompact(1, 2);
    writeAndCompact(0, 3);
    List<String> indexed =
        Stream.of(0, 1)
            .flatMap(partition -> warehouse.indexRecords(stream, partition).stream())
            .map(record -> warehouse.storage().objects().uri(record.location()))
            .toList();
    assertThat(files(Expressions.alwaysTrue()))
        .hasSize(3)
        .containsExactlyInAnyOrderElementsOf(indexed);
    assertThat(files(Expressions.equal("id", 2))).hasSize(1);
  }

  @Test
  void anIdleStreamCausesNoCommit() {
    writeAndCompact(0, 1);
    warehouse.sound().materializer().compactAll(stream);
    assertThat(warehouse.table("orders").snapshots()).hasSize(1);
    assertThat(warehouse.table("orders_dlt").snapshots()).isEmpty();
  }

  @Test
  void aRivalThatCommitsBetweenTheCheckAndTheCommitIsNotRepeated() {
    warehouse.write(stream, 0, "{\"id\":1}");
    AtomicBoolean overtake = new AtomicBoolean(true);
    warehouse
        .throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public byte[] get(String key, long position, int length) {
                    // The follower reads footers after it has read the table's position.
                    if (key.endsWith(".parquet") && overtake.getAndSet(false)) {
                      warehouse.sound().materializer().catchUp(stream);
                    }
                    return super.get(key, position, length);
                  }
                })
        .materializer()
        .compactAll(stream);
    assertThat(overtake).isFalse();
    assertThat(warehouse.tableColumn("orders", "id")).containsExactly(1);
  }

  @Test
  void thePositionOutlivesOurSnapshots() {
    writeAndCompact(0, 1);
    Table table = warehouse.table("orders");
    Snapshot ours = table.currentSnapshot();
    table.updateProperties().set("gc.enabled", "true").commit();
    table.rewriteManifests().clusterBy(file -> "all").commit();
    table.expireSnapshots().expireSnapshotId(ours.snapshotId()).commit();
    writeAndCompact(0, 2);
    assertThat(warehouse.tableColumn("orders", "id")).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void aTableThatWasRolledBackOrRemovedIsFilledAgain() {
    writeAndCompact(0, 1);
    long first = warehouse.table("orders").currentSnapshot().snapshotId();
    writeAndCompact(0, 2);
    warehouse.table("orders").manageSnapshots().rollbackTo(first).commit();
    writeAndCompact(0, 3);
    assertThat(warehouse.tableColumn("orders", "id")).containsExactlyInAnyOrder(1, 2, 3);

    warehouse.iceberg().dropTable(TableIdentifier.of("default", "orders"), false);
    warehouse.sound().materializer().catchUp(stream);
    assertThat(warehouse.tableColumn("orders", "id")).containsExactlyInAnyOrder(1, 2, 3);
  }

  @Test
  void aCreationThatLandsAfterItsFileWasCleanedIsReplaced() {
    plantStillbornTable();
    writeAndCompact(0, 1);
    assertThat(warehouse.tableColumn("orders", "id")).containsExactly(1);
  }

  @Test
  void aCreationThatLandsAfterItsFileWasCleanedIsDroppedWithTheStream() {
    plantStillbornTable();
    warehouse.api().dropStream(stream.id());
    assertThat(warehouse.iceberg().listTables(Namespace.of("default"))).isEmpty();
  }

  private void plantStillbornTable() {
    TableIdentifier name = TableIdentifier.of("default", "orders");
    warehouse.iceberg().dropTable(name, false);
    Table table =
        warehouse
            .iceberg()
            .buildTable(name, new Schema())
            .withProperty(
                TableProperties.WRITE_METADATA_LOCATION,
                warehouse.storage().objects().uri(stream.folder() + "/_iceberg"))
            .withLocation(warehouse.storage().objects().uri(stream.folder()))
            .create();
    table
        .io()
        .deleteFile(((HasTableOperations) table).operations().current().metadataFileLocation());
  }
}
