package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/**
 * Counts what one task fetches and leaves out, for the SQL tab of Spark's UI. Each metric is a
 * public class because Spark makes it by reflection.
 */
public final class ScanMetrics implements ScanListener {
  private long bytesFetched;
  private long offsetsPruned;
  private long deadLetters;
  private long offsetsOutOfRange;
  private long dataLosses;

  private record Count(String name, long value) implements CustomTaskMetric {}

  private abstract static class Sum extends CustomSumMetric {
    private final String name;
    private final String description;

    Sum(String name, String description) {
      this.name = name;
      this.description = description;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String description() {
      return description;
    }

    CustomTaskMetric of(long value) {
      return new Count(name, value);
    }
  }

  public static final class BytesFetched extends Sum {
    public BytesFetched() {
      super("bytesFetched", "bytes fetched");
    }
  }

  public static final class OffsetsPruned extends Sum {
    public OffsetsPruned() {
      super("offsetsPruned", "offsets pruned by the index");
    }
  }

  public static final class DeadLetters extends Sum {
    public DeadLetters() {
      super("deadLetters", "dead letters left out");
    }
  }

  /** Named, like the next, as in the Kafka source. */
  public static final class OffsetOutOfRange extends Sum {
    public OffsetOutOfRange() {
      super("offsetOutOfRange", "trimmed offsets skipped");
    }
  }

  public static final class DataLoss extends Sum {
    public DataLoss() {
      super("dataLoss", "trimmed ranges skipped");
    }
  }

  ScanMetrics() {}

  public static CustomMetric[] supported() {
    return new CustomMetric[] {
      new BytesFetched(),
      new OffsetsPruned(),
      new DeadLetters(),
      new OffsetOutOfRange(),
      new DataLoss()
    };
  }

  /** Spark adds the tasks' values to these. */
  static CustomTaskMetric[] ofPlanning(long offsetsPruned) {
    return new CustomTaskMetric[] {new OffsetsPruned().of(offsetsPruned)};
  }

  CustomTaskMetric[] values() {
    return new CustomTaskMetric[] {
      new BytesFetched().of(bytesFetched),
      new OffsetsPruned().of(offsetsPruned),
      new DeadLetters().of(deadLetters),
      new OffsetOutOfRange().of(offsetsOutOfRange),
      new DataLoss().of(dataLosses)
    };
  }

  @Override
  public void onFetched(long bytes) {
    bytesFetched += bytes;
  }

  @Override
  public void onPruned(long offsets) {
    offsetsPruned += offsets;
  }

  @Override
  public void onDeadLetter(LogRef log, long offset, String reason) {
    deadLetters++;
  }

  @Override
  public void onSkipped(LogRef log, long from, long until) {
    offsetsOutOfRange += until - from;
    dataLosses++;
  }
}
