package dev.lakestream.spark.internal.source;

import dev.lakestream.spark.internal.scan.BatchRead;
import dev.lakestream.spark.internal.scan.Bound;
import dev.lakestream.spark.internal.scan.Pushdown;
import dev.lakestream.spark.internal.scan.QueryScope;
import dev.lakestream.spark.internal.scan.Read;
import dev.lakestream.spark.internal.scan.ScanMetrics;
import dev.lakestream.spark.internal.streaming.StreamingRead;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A batch or a streaming read. Spark makes a streaming one's stream before it asks anything else,
 * so a scan that is asked first is a batch read, and is planned then.
 */
final class StreamScan implements Scan, SupportsReportStatistics {
  private final Read read;
  private final Pushdown pushdown;
  private final QueryScope query;
  private final Bound streamingStart;
  private @Nullable BatchRead batch;
  private volatile @Nullable StreamingRead streaming;

  private record Unknown(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  StreamScan(Read read, Pushdown pushdown, QueryScope query, Bound streamingStart) {
    this.read = read;
    this.pushdown = pushdown;
    this.query = query;
    this.streamingStart = streamingStart;
  }

  @Override
  public StructType readSchema() {
    return pushdown.schema();
  }

  @Override
  public synchronized BatchRead toBatch() {
    if (batch == null) {
      batch = new BatchRead(read, pushdown, query);
    }
    return batch;
  }

  /**
   * Spark 4.1 does not say whether a streaming query uses the hidden columns. It takes columns by
   * position, and leaves alone any beyond those it knows of, so they are always there.
   */
  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    Read changes =
        new Read(
            read.config(), read.subject(), read.options(), pushdown.projection().forStreaming());
    StreamingRead stream = new StreamingRead(changes, streamingStart, checkpointLocation);
    streaming = stream;
    return stream;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    StreamingRead stream = streaming;
    return stream != null && stream.isRealTime()
        ? ColumnarSupportMode.UNSUPPORTED
        : ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return ScanMetrics.supported();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return streaming == null ? toBatch().planningMetrics() : new CustomTaskMetric[0];
  }

  @Override
  public Statistics estimateStatistics() {
    return streaming == null
        ? toBatch().statistics()
        : new Unknown(OptionalLong.empty(), OptionalLong.empty());
  }

  @Override
  public String description() {
    return streaming == null ? toBatch().toString() : toString();
  }

  @Override
  public String toString() {
    return "Lakestream[" + read.subject() + "]";
  }

  /** Equal scans let Spark merge subqueries. */
  @Override
  public boolean equals(Object other) {
    return other instanceof StreamScan that
        && query.equals(that.query)
        && read.equals(that.read)
        && pushdown.equals(that.pushdown);
  }

  @Override
  public int hashCode() {
    return read.subject().hashCode();
  }
}
