package dev.lakestream.bench.driver;

import dev.lakestream.bench.Calls;
import dev.lakestream.bench.Digest;
import dev.lakestream.bench.Target;
import dev.lakestream.bench.driver.Network.Request;
import java.time.Duration;
import java.util.Arrays;

/** The requests that reach S3 and Oxia, as the proxies count them. */
final class BillCases {
  private static final Duration CHECKPOINTS = Duration.ofSeconds(1);
  private static final Duration SETTLING = Duration.ofSeconds(10);

  private interface Start {
    void run(Calls.LakestreamFlink flink, Target stream) throws Exception;
  }

  private BillCases() {}

  /** For each GiB of JSON, before compression. */
  static Result perGibibyte(Lab lab, Work.Kind kind) throws Exception {
    Cost cost = kind.measure(lab.withoutDelay());
    return requests(
        "S3 requests per GiB",
        cost,
        cost.events().digest(Digest.WHOLE).bytes() / (double) (1 << 30));
  }

  static Result idleSink(Lab lab) throws Exception {
    try (Dataset data = lab.withoutDelay().stack.create(Stack.PARTITIONS)) {
      Result result = idle(lab, data, (flink, stream) -> flink.startIdleSink(stream, CHECKPOINTS));
      Events.first(1).checkDigest(Digest.WHOLE, data.readBack());
      return result;
    }
  }

  static Result idleSource(Lab lab) throws Exception {
    return idle(lab, someRecords(lab), (flink, stream) -> flink.startSource(stream, CHECKPOINTS));
  }

  static Result idleJob(Lab lab) throws Exception {
    return idle(lab, someRecords(lab), Calls.LakestreamFlink::startMaterializing);
  }

  private static Dataset someRecords(Lab lab) throws Exception {
    return lab.withoutDelay().stack.materialized(Events.first(10_000));
  }

  /** Two minutes, because the job tends a stream once in each. */
  private static Result idle(Lab lab, Dataset data, Start start) throws Exception {
    WorkerProcess engine = data.engines.flink();
    Calls.LakestreamFlink flink = engine.as(Calls.LakestreamFlink.class);
    start.run(flink, data.target());
    Thread.sleep(SETTLING.toMillis());
    Cost cost =
        new Meter(lab.proxied, engine)
            .time(Events.first(1), () -> Thread.sleep(lab.settings.scaled(120_000, 5_000)));
    flink.stop();
    double minutes = cost.of(Cost.WALL) / 60;
    return requests("S3 requests per minute", cost, minutes)
        .with("cpu_s", cost.of(Cost.JOB) / minutes);
  }

  private static Result requests(String unit, Cost cost, double units) {
    double toS3 =
        Arrays.stream(Request.values())
            .filter(Request::isToS3)
            .mapToDouble(kind -> cost.of(kind.label()))
            .sum();
    Result result = Result.of(unit, toS3 / units);
    for (Request kind : Request.values()) {
      result = result.with(kind.label(), cost.of(kind.label()) / units);
    }
    return result;
  }
}
