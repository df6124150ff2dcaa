package dev.lakestream.flink.internal.catalog;

import dev.lakestream.flink.internal.table.FlinkTypes;
import dev.lakestream.internal.operate.ResultRow;
import dev.lakestream.internal.operate.SystemTable;
import dev.lakestream.internal.operate.SystemTableRef;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Reads a system table once, in one task, when the job runs. */
record SystemTableSource(WarehouseConfig config, SystemTableRef table) implements ScanTableSource {

  static CatalogTable describe(SystemTable table) {
    Schema.Builder schema = Schema.newBuilder();
    for (Column column : table.columns()) {
      schema.column(column.name(), FlinkTypes.toDataType(column)).withComment(column.comment());
    }
    return CatalogTable.newBuilder().schema(schema.build()).comment(table.description()).build();
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    return InputFormatProvider.of(new Rows(config, table), 1);
  }

  @Override
  public SystemTableSource copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Lakestream " + table;
  }

  @Override
  public String toString() {
    return asSummaryString();
  }

  private static final class Rows extends GenericInputFormat<RowData> implements NonParallelInput {
    private static final long serialVersionUID = 1L;

    private final WarehouseConfig config;
    private final SystemTableRef table;
    private transient @Nullable Warehouse warehouse;
    private transient Iterator<ResultRow> rows = Collections.emptyIterator();

    Rows(WarehouseConfig config, SystemTableRef table) {
      this.config = config;
      this.table = table;
    }

    @Override
    public void open(GenericInputSplit split) {
      warehouse = Warehouse.open(config);
      rows = table.read(warehouse);
    }

    @Override
    public boolean reachedEnd() {
      return !rows.hasNext();
    }

    @Override
    public RowData nextRecord(RowData reuse) {
      ResultRow row = rows.next();
      GenericRowData result = new GenericRowData(row.size());
      for (int column = 0; column < row.size(); column++) {
        Object value = row.get(column);
        if (value instanceof String text) {
          value = StringData.fromString(text);
        } else if (value instanceof Instant time) {
          value = TimestampData.fromInstant(time);
        }
        result.setField(column, value);
      }
      return result;
    }

    @Override
    public void close() {
      if (warehouse != null) {
        warehouse.close();
      }
    }
  }
}
