package dev.lakestream.bench.driver;

import dev.lakestream.bench.Calls;

/** Lakestream when every request to either store takes 50 ms longer. */
final class SlowStoreCases {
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
    Stack stack = lab.withDelay().stack;
    try (Dataset data = stack.create(Stack.PARTITIONS)) {
      Calls.Flink flink = stack.engines.flink().as(Calls.Flink.class);
      Delays delays =
          Delays.of(
              lab.settings,
              WARM_UP_SECONDS,
              (records, rate) -> flink.measureLatencies(data.target(), records, rate));
      return delays.addTo(
          Result.of("ms at p99", delays.at(99))
              .toBeBelow("the limit", P99_LIMIT_MILLIS)
              .withGoal(1),
          "");
    }
  }
}
