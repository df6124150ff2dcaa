package dev.lakestream.spark.internal.write;

import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** What a write shows in Spark's UI. By these two names it also fills a stage's output column. */
final class WriteMetrics {
  private static final String RECORDS = "recordsWritten";
  private static final String BYTES = "bytesWritten";

  private WriteMetrics() {}

  private record Count(String name, long value) implements CustomTaskMetric {}

  /** Public, like the next, because Spark makes it by reflection. */
  public static final class Records extends CustomSumMetric {
    @Override
    public String name() {
      return RECORDS;
    }

    @Override
    public String description() {
      return "records written";
    }
  }

  public static final class Bytes extends CustomSumMetric {
    @Override
    public String name() {
      return BYTES;
    }

    @Override
    public String description() {
      return "bytes of keys and values written";
    }
  }

  static CustomMetric[] supported() {
    return new CustomMetric[] {new Records(), new Bytes()};
  }

  static CustomTaskMetric[] values(long records, long bytes) {
    return new CustomTaskMetric[] {new Count(RECORDS, records), new Count(BYTES, bytes)};
  }
}
