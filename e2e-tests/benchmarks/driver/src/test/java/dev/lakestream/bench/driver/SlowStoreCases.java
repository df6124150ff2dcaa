package dev.lakestream.bench.driver;

import dev.lakestream.bench.Calls;
import java.util.Arrays;

/** Lakestream when every request to either store takes 50 ms longer. */
final class SlowStoreCases {
  private static final int RECORDS_PER_SECOND = 10_000;
  private static final int WARM_UP_SECONDS = 10;
  private static final double P99_LIMIT_MILLIS = 500;

  private SlowStoreCases() {}

  /** A job's start and end are a fixed number of round trips, so they are given apart. */
  static Result throughput(Lab lab, Work.Kind kind) throws Exception {
    Cost fast = kind.measure(lab.withoutDelay());
    Cost slow = kind.measure(lab.withDelay());
    double fastFixed = kind.measure(lab.withoutDelay().almostEmpty()).of(Cost.WALL);
    double slowFixed = kind.measure(lab.withDelay().almostEmpty()).of(Cost.WALL);
    long records = slow.events().count();
    return Result.of("records/s", rate(records, slow.of(Cost.WALL) - slowFixed))
        .toBeAbove("no delay", rate(records, fast.of(Cost.WALL) - fastFixed))
        .withGoal(0.8)
        .with("records", records)
        .with("whole_job_ratio", fast.of(Cost.WALL) / slow.of(Cost.WALL))
        .with("ours_wall_s", slow.of(Cost.WALL))
        .with("ours_fixed_s", slowFixed)
        .with("peer_wall_s", fast.of(Cost.WALL))
        .with("peer_fixed_s", fastFixed);
  }

  /** At a small scale the records take less time than two runs differ by. */
  private static double rate(long records, double seconds) {
    return seconds > 0 ? records / seconds : Double.NaN;
  }

  static Result latency(Lab lab) throws Exception {
    int discarded = WARM_UP_SECONDS * RECORDS_PER_SECOND;
    int records = Math.toIntExact(lab.settings.scaled(30, 2) * RECORDS_PER_SECOND);
    Stack stack = lab.withDelay().stack;
    try (Dataset data = stack.create(Stack.PARTITIONS)) {
      double[] all =
          stack
              .engines
              .flink()
              .as(Calls.LakestreamFlink.class)
              .measureLatencies(data.target(), discarded + records, RECORDS_PER_SECOND);
      double[] millis = Arrays.stream(all).skip(discarded).sorted().toArray();
      double p99 = percentile(millis, 99);
      return Result.of("ms at p99", p99)
          .toBeBelow("the limit", P99_LIMIT_MILLIS)
          .withGoal(1)
          .with("records", records)
          .with("p50_ms", percentile(millis, 50))
          .with("p99_ms", p99)
          .with("max_ms", percentile(millis, 100));
    }
  }

  static double percentile(double[] sorted, int percent) {
    return sorted[(int) Math.ceil((double) sorted.length * percent / 100) - 1];
  }
}
