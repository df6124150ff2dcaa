package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** Counts what one task leaves out, for the SQL tab of Spark's UI. */
final class ScanMetrics implements ScanListener {
  private static final String DEAD_LETTERS = "deadLetters";
  private static final String TRIMMED_OFFSETS = "trimmedOffsets";

  private long deadLetters;
  private long trimmedOffsets;

  private record Count(String name, long value) implements CustomTaskMetric {}

  /** Public, like the next, because Spark makes it by reflection. */
  public static final class DeadLetters extends CustomSumMetric {
    @Override
    public String name() {
      return DEAD_LETTERS;
    }

    @Override
    public String description() {
      return "dead letters left out";
    }
  }

  public static final class TrimmedOffsets extends CustomSumMetric {
    @Override
    public String name() {
      return TRIMMED_OFFSETS;
    }

    @Override
    public String description() {
      return "trimmed offsets skipped";
    }
  }

  static CustomMetric[] supported() {
    return new CustomMetric[] {new DeadLetters(), new TrimmedOffsets()};
  }

  CustomTaskMetric[] values() {
    return new CustomTaskMetric[] {
      new Count(DEAD_LETTERS, deadLetters), new Count(TRIMMED_OFFSETS, trimmedOffsets)
    };
  }

  @Override
  public void onDeadLetter(LogRef log, long offset, String reason) {
    deadLetters++;
  }

  @Override
  public void onSkipped(LogRef log, long from, long until) {
    trimmedOffsets += until - from;
  }
}
