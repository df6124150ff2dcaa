package dev.lakestream.bench.driver;

import dev.lakestream.bench.Calls;
import dev.lakestream.bench.Digest;
import dev.lakestream.bench.Orders;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The work that is compared, in one code for both stacks. Each kind is measured only once. */
final class Work {
  enum Engine {
    FLINK,
    SPARK
  }

  /** Where records are read from. Kafka has only its log. */
  enum From {
    LOG,
    COMPACTED
  }

  interface Kind {
    Cost measure(Work work) throws Exception;
  }

  static final long MATERIALIZED_RECORDS = 3_000_000;

  private static final int MOST_PEER_TRIES = 4;

  final Stack stack;
  private final Lab lab;
  private final String side;
  private final boolean isAlmostEmpty;
  private final Map<String, Cost> measured = new HashMap<>();

  Work(Lab lab, Stack stack, String side) {
    this(lab, stack, side, false);
  }

  private Work(Lab lab, Stack stack, String side, boolean isAlmostEmpty) {
    this.lab = lab;
    this.stack = stack;
    this.side = side;
    this.isAlmostEmpty = isAlmostEmpty;
  }

  /** The same jobs with one record for each subtask, which shows what starting and ending cost. */
  Work almostEmpty() {
    return new Work(lab, stack, side + "-empty", true);
  }

  Cost write() throws Exception {
    Events events = lab.written(records(6_000_000));
    WorkerProcess engine = stack.engines.flink();
    Meter meter = new Meter(stack, engine);
    Calls.Flink flink = engine.as(Calls.Flink.class);
    return once(
        "write",
        meter,
        isWarmUp -> {
          if (isWarmUp) {
            flink.mapEvents(lab.eventFile());
          }
          try (Dataset data = stack.create(Stack.PARTITIONS)) {
            Cost cost = meter.time(events, () -> flink.write(data.target(), events.count()));
            events.checkDigest(Digest.WHOLE, data.readBack());
            return cost;
          }
        });
  }

  /** The warm-up checks every byte. The other runs check ids and lengths, which costs far less. */
  Cost read(From from) throws Exception {
    Events events = Events.first(records(24_000_000));
    WorkerProcess engine = stack.engines.flink();
    Meter meter = new Meter(stack, engine);
    Calls.Flink flink = engine.as(Calls.Flink.class);
    return once(
        "read-" + actual(from),
        meter,
        isWarmUp -> {
          Dataset data = holding(events, from);
          int checkedBytes = isWarmUp ? Digest.WHOLE : Orders.ID_BYTES;
          Digest expected = events.digest(checkedBytes);
          return meter.time(
              events,
              shortestRun(),
              () ->
                  Check.equal(
                      "The records' digest", expected, flink.read(data.target(), checkedBytes)));
        });
  }

  Cost query(Engine kind, From from) throws Exception {
    Events events = Events.first(records(kind == Engine.FLINK ? 6_000_000 : 3_000_000));
    WorkerProcess engine = kind == Engine.FLINK ? stack.engines.flink() : stack.engines.spark();
    Meter meter = new Meter(stack, engine);
    Calls.Sql sql = engine.as(Calls.Sql.class);
    return once(
        kind + "-query-" + actual(from),
        meter,
        isWarmUp -> {
          sql.open(holding(events, from).target());
          Cost cost =
              meter.time(events, shortestRun(), () -> events.checkSums(sql.sumAmountsByRegion()));
          sql.release();
          return cost;
        });
  }

  Cost materialize() throws Exception {
    Events events = Events.first(records(MATERIALIZED_RECORDS));
    Meter meter = new Meter(stack, stack.engines.flink());
    return once(
        "materialize",
        meter,
        untilWhole(
            isWarmUp -> {
              Dataset data = stack.inLog(events);
              data.prepareTable();
              Cost cost = meter.time(events, data::materialize);
              TableContents.checkRows(data.table(), events);
              return cost;
            }));
  }

  /** Ours compacts and commits the stream's own table as well. */
  Cost copy(boolean upserts) throws Exception {
    long count = records(MATERIALIZED_RECORDS);
    Events events = upserts ? Events.byCustomer(count) : Events.first(count);
    Meter meter = new Meter(stack, stack.engines.flink());
    return once(
        upserts ? "copy-upsert" : "copy-append",
        meter,
        untilWhole(
            isWarmUp -> {
              try (Dataset data = stack.create(Stack.PARTITIONS)) {
                data.load(events);
                data.prepareCopy(upserts);
                Cost cost = meter.time(events, data::materialize);
                TableContents.checkRows(data.table(), events);
                return cost;
              }
            }));
  }

  /**
   * Now and then the Kafka stack's job ends with a table that lacks its last rows. Ours never may.
   */
  private Meter.Run untilWhole(Meter.Run run) {
    return isWarmUp -> {
      for (int tries = 1; ; tries++) {
        try {
          return run.run(isWarmUp);
        } catch (IllegalStateException e) {
          if (stack instanceof LakestreamStack || tries == MOST_PEER_TRIES) {
            throw e;
          }
          System.err.println("        Repeating a run of " + side + ". " + e.getMessage());
        }
      }
    };
  }

  private Cost once(String kind, Meter meter, Meter.Run run) throws Exception {
    String label = side + "-" + kind.toLowerCase(Locale.ROOT);
    if (!measured.containsKey(label)) {
      measured.put(label, meter.measure(label, lab.settings, run));
    }
    return measured.get(label);
  }

  private From actual(From from) {
    return stack.compacts() ? from : From.LOG;
  }

  private Dataset holding(Events events, From from) throws Exception {
    return actual(from) == From.LOG ? stack.inLog(events) : stack.materialized(events);
  }

  private long records(long full) {
    return isAlmostEmpty ? 2 : lab.settings.records(full);
  }

  private Duration shortestRun() {
    return Duration.ofMillis(isAlmostEmpty ? 0 : lab.settings.scaled(5_000, 0));
  }
}
