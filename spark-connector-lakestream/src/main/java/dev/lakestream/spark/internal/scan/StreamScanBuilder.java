package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructType;

/** Plans a batch read. Spark builds one for each query, and that is when its offsets are fixed. */
public final class StreamScanBuilder implements SupportsPushDownRequiredColumns {
  private final WarehouseConfig config;
  private final Function<Streams, List<Selection>> select;
  private final ReadOptions options;
  private final Function<List<String>, Projection<?>> project;
  private Projection<?> projection;

  /**
   * @param unpruned what to read unless Spark asks for other columns
   * @param project makes the projection of the top-level columns with these names
   */
  public StreamScanBuilder(
      WarehouseConfig config,
      Function<Streams, List<Selection>> select,
      ReadOptions options,
      Projection<?> unpruned,
      Function<List<String>, Projection<?>> project) {
    this.config = config;
    this.select = select;
    this.options = options;
    this.projection = unpruned;
    this.project = project;
  }

  /** Keeps whole top-level columns. Spark sees that in the read schema, and prunes inside them. */
  @Override
  public void pruneColumns(StructType required) {
    projection = project.apply(List.of(required.fieldNames()));
  }

  @Override
  public Scan build() {
    try (Warehouse warehouse = Warehouse.openLingering(config)) {
      List<Selection> selections = select.apply(warehouse.streams());
      List<List<LogSlice>> slices = options.findSlices(warehouse.storage(), selections);
      return new StreamScan(
          selections.stream().map(selection -> selection.stream().id()).toList(),
          TaskPlanner.plan(warehouse.storage(), slices, SparkSession.active()),
          new TaskReaderFactory(config, projection, options.trimPolicy()));
    }
  }
}
