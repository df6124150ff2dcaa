package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.compact.LastErrors;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.warehouse.Warehouse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;

class MaterializationTableTest extends OperateTest {
  @Test
  void showsHowFarCompactionAndEachTableHaveCome() {
    stream =
        warehouse
            .sound()
            .streams()
            .setOptions(stream.id(), Map.of("table.formats", "iceberg,delta"));
    write(0, 1, 2);
    write(1, 3);
    assertThat(select("stage journal_position is_behind offset_lag", "materialization"))
        .startsWith("compaction 0 true 3", "iceberg 0 false null");

    new Materializer(warehouse.storage(), List.of()).compactAll(stream);
    assertThat(select("stage table_name journal_position is_behind", "materialization"))
        .containsExactly(
            "compaction null 1 false",
            "iceberg default.events 0 true",
            "iceberg default.events_dlt 0 false",
            "delta default.events 0 true",
            "delta default.events_dlt 0 false");

    warehouse.sound().materializer().catchUp(stream);
    assertThat(select("is_behind oldest_wal_time last_error", "materialization"))
        .containsOnly("false null null");
    assertThat(select("location", "materialization").get(1))
        .isEqualTo(warehouse.table("events").location());
  }

  @Test
  void showsEachStagesLatestErrorEvenIfTheCatalogIsDown() {
    LastErrors errors = new LastErrors(warehouse.storage());
    errors.put(stream.ref(), LastErrors.Step.COMMIT, "older");
    warehouse.clock.advance(Duration.ofSeconds(1));
    errors.put(stream.ref(), LastErrors.Step.TASK, "newer");
    Warehouse noCatalog =
        new Warehouse(
            warehouse.storage(),
            () -> {
              throw INVALID.error("refused");
            },
            () -> {});

    assertThat(select(noCatalog, "stage journal_position last_error", "events$materialization"))
        .containsExactly("compaction 0 newer", "iceberg null refused", "iceberg null refused");

    errors.clear(stream.ref(), LastErrors.Step.TASK);
    assertThat(select("last_error", "materialization")).containsExactly("older", "null", "null");
  }

  @Test
  void reportsAForeignCommitUntilTheTableIsRebuilt() {
    write(0, 1, 2);
    warehouse.sound().materializer().compactAll(stream);
    warehouse.table("events").newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    assertThat(select("foreign_commit", "materialization").get(1)).contains("delete");

    assertThat(call("rebuild_table", Map.of()))
        .containsExactly("iceberg default.events 1", "iceberg default.events_dlt 1");

    assertThat(select("foreign_commit", "materialization")).containsOnly("null");
    assertThat(warehouse.tableColumn("events", "id")).containsExactlyInAnyOrder(1, 2);
    warehouse.create("bare", "id INT", "table.formats", "none");
    assertFails(INVALID, () -> call("rebuild_table", Map.of("stream_name", "bare")), "no table");
  }
}
