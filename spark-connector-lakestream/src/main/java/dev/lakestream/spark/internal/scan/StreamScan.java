package dev.lakestream.spark.internal.scan;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.read.ScanPlanner;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;

/** A planned read. Two that read the same are equal, which lets Spark reuse their exchanges. */
record StreamScan(List<StreamId> streams, List<ScanTask> tasks, TaskReaderFactory readers)
    implements Scan, Batch, SupportsReportStatistics {
  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  @Override
  public StructType readSchema() {
    return readers.projection().schema();
  }

  @Override
  public String description() {
    return "Lakestream " + streams + ", offsets: " + offsetCount() + ", tasks: " + tasks.size();
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return tasks.toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return readers;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return ScanMetrics.supported();
  }

  /**
   * Stored bytes are compressed, and a type's default size can be far too small, so the larger of
   * the two is what keeps a big stream from being broadcast. There is no row count: void offsets
   * and dead letters are found only by reading.
   */
  @Override
  public Statistics estimateStatistics() {
    long stored = pieces().mapToLong(ScanPlanner.Piece::bytes).sum();
    long decoded = offsetCount() * readSchema().defaultSize();
    return new Estimate(OptionalLong.of(Math.max(stored, decoded)), OptionalLong.empty());
  }

  @Override
  public String toString() {
    return description();
  }

  private long offsetCount() {
    return pieces().mapToLong(piece -> piece.until() - piece.from()).sum();
  }

  private Stream<ScanPlanner.Piece> pieces() {
    return tasks.stream().flatMap(task -> task.pieces().stream());
  }
}
