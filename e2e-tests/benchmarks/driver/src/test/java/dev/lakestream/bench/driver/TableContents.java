package dev.lakestream.bench.driver;

import dev.lakestream.internal.schema.StreamColumns;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Checks either stack's table with Iceberg's own reader. */
final class TableContents {
  private TableContents() {}

  static void checkCount(Table table, Events events) {
    Check.equal(
        "The table's row count",
        Long.toString(events.count()),
        table.currentSnapshot().summary().get(SnapshotSummary.TOTAL_RECORDS_PROP));
  }

  /** Returns how many rows hold a copy of their record's bytes. */
  static long checkRows(Table table, Events events) throws IOException {
    if (!events.keyed()) {
      checkCount(table, events);
    }
    String raw = StreamColumns.RAW.name();
    List<String> columns = new ArrayList<>(List.of("region", "amount"));
    if (table.schema().findField(raw) != null) {
      columns.add(raw);
    }
    Map<String, BigDecimal> sums = new TreeMap<>();
    long copies = 0;
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).select(columns).build()) {
      for (Record row : rows) {
        sums.merge(
            (String) row.getField("region"), (BigDecimal) row.getField("amount"), BigDecimal::add);
        copies += row.getField(raw) == null ? 0 : 1;
      }
    }
    events.checkSums(sums);
    return copies;
  }
}
