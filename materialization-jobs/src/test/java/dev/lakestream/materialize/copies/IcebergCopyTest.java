package dev.lakestream.materialize.copies;

import static dev.lakestream.materialize.copies.CopyLake.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.materialize.internal.copy.CopyTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergCopyTest extends FileTargetContract {
  @Override
  protected String target() {
    return "iceberg";
  }

  @Override
  protected List<String> rows(String table, String... columns) throws IOException {
    return IcebergRows.of(table(table), columns);
  }

  @Override
  protected List<String> columns(String table) {
    return table(table).schema().columns().stream().map(Types.NestedField::name).toList();
  }

  @Override
  protected void drop(String table) {
    lake.warehouse
        .tablePlace()
        .orElseThrow()
        .catalog()
        .dropTable(TableIdentifier.of(lake.id.namespace(), table), false);
  }

  @Override
  List<Path> liveFiles(String table) throws IOException {
    return tasks(table).stream()
        .map(task -> Path.of(task.file().location().replaceFirst("^file:/*", "/")))
        .toList();
  }

  @Override
  int snapshotCount(String table) {
    return (int)
        java.util.stream.StreamSupport.stream(table(table).snapshots().spliterator(), false)
            .count();
  }

  @Override
  Map<String, String> properties(String table) {
    return table(table).properties();
  }

  private Table table(String name) {
    return IcebergRows.table(lake, name);
  }

  private List<FileScanTask> tasks(String table) throws IOException {
    List<FileScanTask> all = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = table(table).newScan().planFiles()) {
      tasks.forEach(all::add);
    }
    return all;
  }

  @Test
  void aFileHasOneFileOfDeletesUntilEnoughAreFoldedAway() throws Exception {
    create(COLUMNS, ".key.fields=id", "mode=upsert", "target-file-size=1 KB");
    CopyTask running = lake.task("c", false);
    lake.write(puts(0, 1000, "a"));
    CopyLake.succeed(running);
    for (int round = 0; round < 7; round++) {
      assertThat(tasks(TABLE))
          .singleElement()
          .extracting(task -> task.deletes().size())
          .isEqualTo(Math.min(round, 1));
      assertThat(rows(TABLE, "id", "name"))
          .containsExactlyInAnyOrderElementsOf(expected(30 * round, 1000, "a"));
      lake.write(puts(30 * round, 30 * round + 30, null));
      CopyLake.succeed(running);
    }

    assertThat(table(TABLE).currentSnapshot().summary())
        .containsEntry("total-delete-files", "0")
        .containsEntry("total-records", "790");
    assertThat(table(TABLE).currentSnapshot().operation()).isEqualTo("replace");
  }

  @Test
  void readersPruneByThePartitionsAndKnowTheOrder() throws Exception {
    create("id BIGINT, at TIMESTAMP(3)", "partition-by=hour(at), bucket(2, id)", "sort-by=id DESC");
    lake.write(
        record("1", "{'id':1,'at':'2026-01-01 10:30:00'}"),
        record("2", "{'id':1,'at':'2026-01-01 11:30:00'}"));
    lake.copy("c");
    lake.alter(columns -> columns.rename(List.of("at"), "placed"));
    lake.write(record("3", "{'id':1,'placed':'2026-01-01 12:30:00'}"));
    lake.copy("c");

    Table table = table(TABLE);
    assertThat(table.spec().fields())
        .extracting(field -> field.transform().toString())
        .containsExactly("hour", "bucket[2]");
    assertThat(tasks(TABLE))
        .hasSize(3)
        .allMatch(task -> task.file().sortOrderId() == table.sortOrder().orderId());
    assertThat(table.sortOrder().isSorted()).isTrue();
    assertThat(
            table
                .newScan()
                .filter(
                    Expressions.and(
                        Expressions.equal("id", 1),
                        Expressions.greaterThan("placed", "2026-01-01T12:00:00")))
                .planFiles())
        .hasSize(1);
  }

  @Test
  void aRollbackTakesTheCopyWithIt() throws Exception {
    create(COLUMNS);
    lake.write(puts(0, 3, "a"));
    lake.copy("c");
    long first = table(TABLE).currentSnapshot().snapshotId();
    lake.write(puts(3, 6, "a"));
    lake.copy("c");
    table(TABLE).manageSnapshots().rollbackTo(first).commit();
    lake.copy("c");

    assertThat(rows(TABLE, "id", "name")).containsExactlyInAnyOrderElementsOf(expected(0, 6, "a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"append", "upsert"})
  void anotherWritersFileIsLeftAloneAndStopsOnlyATableOfKeys(String mode) throws Exception {
    create(COLUMNS, ".key.fields=id", "mode=" + mode);
    lake.write(put(0, "a"));
    lake.copy("c");
    DataFile own = tasks(TABLE).get(0).file();
    Path other = Files.copy(liveFiles(TABLE).get(0), folder().resolve("data/other.parquet"));
    table(TABLE)
        .newAppend()
        .appendFile(
            DataFiles.builder(table(TABLE).spec()).copy(own).withPath("file://" + other).build())
        .commit();
    lake.write(put(1, "a"));

    if (mode.equals("upsert")) {
      assertThat(lake.failureOf("c"))
          .contains("Another writer has added", "other.parquet", "Roll the table back");
    } else {
      lake.copy("c");
      assertThat(rows(TABLE, "id")).containsExactlyInAnyOrder("0", "0", "1");
      assertThat(liveFiles(TABLE)).hasSize(2).contains(other);
    }
  }

  @Test
  void refusesATableThatIsNoCopy() {
    create(COLUMNS, ".table.formats=iceberg", "table=orders");
    assertThat(lake.failureOf("c")).contains("orders exists, and is not a copy", "'copy.c.table'");
  }
}
