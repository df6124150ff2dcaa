package dev.lakestream.bench.driver;

import java.util.Arrays;

/** How long records took at a steady rate, but for those of the warm-up. */
final class Delays {
  private static final int RECORDS_PER_SECOND = 10_000;

  private final double[] sorted;

  interface Run {
    /** Gives each record's milliseconds, in the order of sending. */
    double[] measure(int records, int perSecond) throws Exception;
  }

  private Delays(double[] sorted) {
    this.sorted = sorted;
  }

  static Delays of(Settings settings, int warmUpSeconds, Run run) throws Exception {
    int discarded = warmUpSeconds * RECORDS_PER_SECOND;
    int records = Math.toIntExact(settings.scaled(30, 2) * RECORDS_PER_SECOND);
    double[] all = run.measure(discarded + records, RECORDS_PER_SECOND);
    return new Delays(Arrays.stream(all).skip(discarded).sorted().toArray());
  }

  double at(int percent) {
    return percentile(sorted, percent);
  }

  /** The result with these figures, whose names begin with the prefix. */
  Result addTo(Result result, String prefix) {
    return result
        .with("records", sorted.length)
        .with(prefix + "p50_ms", at(50))
        .with(prefix + "p99_ms", at(99))
        .with(prefix + "max_ms", at(100));
  }

  static double percentile(double[] sorted, int percent) {
    return sorted[(int) Math.ceil((double) sorted.length * percent / 100) - 1];
  }
}
