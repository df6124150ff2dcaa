package dev.lakestream.bench.driver;

import dev.lakestream.bench.Calls;
import dev.lakestream.bench.Digest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** How Lakestream's time grows with records, partitions and index records. */
final class GrowthCases {
  private static final List<String> STAGES = List.of("write", "read", "materialize");
  private static final double PLANNING_LIMIT_SECONDS = 2;

  private record Load(long records, int partitions, boolean spread) {}

  private GrowthCases() {}

  static Result records(Lab lab) throws Exception {
    long few = lab.settings.records(2_000_000);
    return compare(
            lab,
            new Load(10 * few, Stack.PARTITIONS, false),
            "a tenth of the records",
            new Load(few, Stack.PARTITIONS, false))
        .withGoal(10.0 / 11);
  }

  /** Records with no key would stick to one partition at a time, so these are spread over all. */
  static Result partitions(Lab lab) throws Exception {
    long records = lab.settings.records(6_000_000);
    return compare(
            lab,
            new Load(records, 1_000, true),
            "8 partitions",
            new Load(records, Stack.PARTITIONS, true))
        .withGoal(0.5);
  }

  /** The result is that of the stage which keeps the least of its throughput. */
  private static Result compare(Lab lab, Load large, String against, Load small) throws Exception {
    lab.lakestream.engines.flink().as(Calls.Flink.class).mapEvents(lab.eventFile());
    new Meter(lab.lakestream, lab.lakestream.engines.flink()).prepareProfiler(lab.settings);
    // Each load has paths of its own for the JIT to compile.
    pipeline(lab, small, "warm-up", false);
    pipeline(lab, large, "warm-up", false);
    List<Map<String, Cost>> smallRuns = new ArrayList<>();
    List<Map<String, Cost>> largeRuns = new ArrayList<>();
    for (int run = 1; run <= lab.settings.runs; run++) {
      largeRuns.add(pipeline(lab, large, "run " + run, lab.settings.profile));
      smallRuns.add(pipeline(lab, small, "run " + run, false));
    }
    List<Result> stages =
        STAGES.stream()
            .map(
                stage ->
                    Result.of("records/s", rate(largeRuns, stage))
                        .toBeAbove(against, rate(smallRuns, stage))
                        .named(stage))
            .toList();
    Result worst = stages.stream().min(Comparator.comparingDouble(Result::ratio)).orElseThrow();
    Result result = worst.with("records", large.records()).with("worst_stage", worst.name());
    for (Result stage : stages) {
      result = result.with(stage.name() + "_ratio", stage.ratio());
    }
    return result;
  }

  private static double rate(List<Map<String, Cost>> runs, String stage) {
    return Cost.median(runs.stream().mapToDouble(run -> run.get(stage).recordsPerSecond()));
  }

  private static Map<String, Cost> pipeline(Lab lab, Load load, String run, boolean profiles)
      throws Exception {
    Events events = lab.written(load.records());
    Digest expected = events.digest(Digest.WHOLE);
    WorkerProcess engine = lab.lakestream.engines.flink();
    Calls.LakestreamFlink flink = engine.as(Calls.LakestreamFlink.class);
    Meter meter = new Meter(lab.lakestream, engine);
    try (Site site = lab.lakestream.create(load.partitions())) {
      Meter.Step writing =
          load.spread()
              ? () -> flink.writeSpread(site.target(), events.count())
              : () -> flink.write(site.target(), events.count());
      Meter.Step reading =
          () ->
              Check.equal("The records' digest", expected, flink.read(site.target(), Digest.WHOLE));
      Cost write = meter.profiled("growth-write", profiles, () -> meter.time(events, writing));
      Cost read = meter.profiled("growth-read", profiles, () -> meter.time(events, reading));
      Cost materialize =
          meter.profiled(
              "growth-materialize", profiles, () -> meter.time(events, site::materialize));
      TableContents.checkRows(site.table(), events);
      Map<String, Cost> costs = Map.of("write", write, "read", read, "materialize", materialize);
      STAGES.forEach(
          stage ->
              Meter.show(
                  stage + " of " + load.records() + " in " + load.partitions(),
                  run,
                  costs.get(stage)));
      return costs;
    }
  }

  /** Spark, because it cuts the whole scan into tasks before any of them runs. */
  static Result planning(Lab lab) throws Exception {
    Events events =
        Events.first(lab.settings.records(100_000) / Stack.PARTITIONS * Stack.PARTITIONS);
    WorkerProcess engine = lab.lakestream.engines.spark();
    Calls.Spark spark = engine.as(Calls.Spark.class);
    Meter meter = new Meter(lab.lakestream, engine);
    try (Site site = lab.lakestream.create(Stack.PARTITIONS)) {
      site.loadOneByOne(events);
      Check.equal("The number of index records", events.count(), site.countIndexRecords());
      spark.open(site.target());
      Meter.Step plan = () -> Check.equal("Whether the scan has tasks", true, spark.planScan() > 0);
      Cost cost =
          meter.measure("lakestream-planning", lab.settings, isWarmUp -> meter.time(events, plan));
      events.checkSums(spark.sumAmountsByRegion());
      spark.release();
      return Result.of("s", cost.of(Cost.WALL))
          .toBeBelow("the limit", PLANNING_LIMIT_SECONDS)
          .withGoal(1)
          .with("index_records", events.count());
    }
  }
}
