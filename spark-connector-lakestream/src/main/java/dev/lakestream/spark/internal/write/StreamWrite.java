package dev.lakestream.spark.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.UUID;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.execution.streaming.ContinuousTrigger;
import org.apache.spark.sql.execution.streaming.RealTimeTrigger;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;

/**
 * A checked write. It needs no commit coordinator: attempts of a task stage apart, and the driver
 * commits only the one whose result Spark keeps.
 */
final class StreamWrite implements Write {
  private final WarehouseConfig config;
  private final RowLayout layout;
  private final WriteOptions options;
  private final String queryId;

  StreamWrite(WarehouseConfig config, RowLayout layout, WriteOptions options, String queryId) {
    this.config = config;
    this.layout = layout;
    this.options = options;
    this.queryId = queryId;
    if (config.isAttached() && options.isExactlyOnce()) {
      throw INVALID.error(
          "Cannot write to %s exactly once: the warehouse is an attached cluster's, whose compactor and cleaner know nothing of our transactions. Set option 'deliveryGuarantee' to 'at-least-once'; a retried task or batch then writes its records again.",
          target());
    }
  }

  String target() {
    StreamDescriptor stream = layout.stream();
    return stream == null ? "the streams of column 'topic'" : "stream " + stream.id();
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return WriteMetrics.supported();
  }

  @Override
  public BatchWrite toBatch() {
    options.checkForBatch();
    // As in Delta Lake, one application id counts its versions for each table apart.
    StreamDescriptor stream = layout.stream();
    String scope = stream == null ? "any" : stream.incarnation();
    String appId = options.txnAppId();
    WriteDriver driver =
        new WriteDriver(
            config,
            layout,
            options.isExactlyOnce(),
            appId == null ? null : "spark-app_" + scope + "_" + appId);
    return new BatchWrite() {
      @Override
      public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
        return driver.begin();
      }

      @Override
      public boolean useCommitCoordinator() {
        return false;
      }

      @Override
      public void commit(WriterCommitMessage[] messages) {
        driver.commit(options.txnVersion(), messages);
      }

      @Override
      public void abort(WriterCommitMessage[] messages) {
        driver.abort();
      }

      @Override
      public String toString() {
        return target();
      }
    };
  }

  @Override
  public StreamingWrite toStreaming() {
    options.checkForStreaming();
    WriteDriver driver =
        new WriteDriver(config, layout, options.isExactlyOnce(), "spark-query_" + queryId);
    return new StreamingWrite() {
      @Override
      public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
        checkTrigger();
        return driver.begin();
      }

      @Override
      public boolean useCommitCoordinator() {
        return false;
      }

      @Override
      public void commit(long epochId, WriterCommitMessage[] messages) {
        driver.commit(epochId, messages);
      }

      @Override
      public void abort(long epochId, WriterCommitMessage[] messages) {
        driver.abort();
      }

      @Override
      public String toString() {
        return target();
      }
    };
  }

  private void checkTrigger() {
    // Only the running query knows its trigger.
    StreamExecution query =
        SparkSession.active().sharedState().activeStreamingQueries().get(UUID.fromString(queryId));
    if (options.isExactlyOnce()
        && query != null
        && (query.trigger() instanceof ContinuousTrigger
            || query.trigger() instanceof RealTimeTrigger)) {
      throw INVALID.error(
          "Cannot write to %s exactly once with a continuous or real-time trigger, whose epochs do not repeat exactly. Use another trigger, or set option 'deliveryGuarantee' to 'at-least-once'.",
          target());
    }
  }

  @Override
  public String description() {
    return target();
  }

  @Override
  public String toString() {
    return target();
  }
}
