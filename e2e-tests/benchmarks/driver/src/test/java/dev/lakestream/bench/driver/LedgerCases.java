package dev.lakestream.bench.driver;

import dev.lakestream.bench.Calls;
import dev.lakestream.bench.Digest;
import dev.lakestream.bench.Target;
import dev.lakestream.testing.servers.BookKeeperCluster;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The latency profile, on three bookies beside S3 and Oxia. */
final class LedgerCases {
  // Five JVMs compile their hot code on the same cores.
  private static final int WARM_UP_SECONDS = 120;
  private static final int KILL_WARM_UP_SECONDS = 20;
  private static final double ACK_LIMIT_MILLIS = 10;
  private static final double KAFKA_FACTOR = 3;

  private interface Body {
    Result run(Calls.LakestreamFlink flink, Target stream, BookKeeperCluster bookies)
        throws Exception;
  }

  private LedgerCases() {}

  static Result acknowledgement(Lab lab) throws Exception {
    return onLedgers(
        lab,
        (flink, stream, bookies) -> {
          Delays delays =
              Delays.of(
                  lab.settings,
                  WARM_UP_SECONDS,
                  (records, rate) -> flink.measureAcknowledgements(stream, records, rate));
          return delays.addTo(
              Result.of("ms at p50", delays.at(50))
                  .toBeBelow("the limit", ACK_LIMIT_MILLIS)
                  .withGoal(1),
              "");
        });
  }

  /** Kafka's clients have their defaults, so its producer lingers as long as our writer. */
  static Result endToEnd(Lab lab) throws Exception {
    Result ours =
        onLedgers(
            lab,
            (flink, stream, bookies) -> {
              Delays delays = throughFlink(lab, flink, stream);
              return delays.addTo(
                  Result.of("ms at p99", delays.at(99)).withGoal(1 / KAFKA_FACTOR), "ours_");
            });
    if (lab.settings.noKafka) {
      return ours;
    }
    Delays peer = onKafka(lab);
    return peer.addTo(ours.toBeBelow("Kafka", peer.at(99)), "peer_");
  }

  /** Kills a bookie that is being written to, halfway through the measured records. */
  static Result killedBookie(Lab lab) throws Exception {
    return onLedgers(
        lab,
        (flink, stream, bookies) -> {
          long seconds = KILL_WARM_UP_SECONDS + lab.settings.scaled(30, 2) / 2;
          CompletableFuture<Void> killed =
              CompletableFuture.runAsync(
                  () -> bookies.kill(bookies.lastWrittenTo()),
                  CompletableFuture.delayedExecutor(seconds, TimeUnit.SECONDS));
          AtomicInteger written = new AtomicInteger();
          Delays delays =
              Delays.of(
                  lab.settings,
                  KILL_WARM_UP_SECONDS,
                  (records, rate) -> {
                    written.set(records);
                    return flink.measureLatencies(stream, records, rate);
                  });
          Check.equal(
              "The kill's being done", true, killed.isDone() && !killed.isCompletedExceptionally());
          Events.first(written.get()).checkDigest(Digest.WHOLE, flink.read(stream, Digest.WHOLE));
          return delays
              .addTo(Result.of("ms at most", delays.at(100)), "")
              .with("records_checked", written.get());
        });
  }

  private static Delays throughFlink(Lab lab, Calls.Flink flink, Target target) throws Exception {
    return Delays.of(
        lab.settings,
        WARM_UP_SECONDS,
        (records, rate) -> flink.measureLatencies(target, records, rate));
  }

  private static Delays onKafka(Lab lab) throws Exception {
    Stack stack = lab.peer.stack;
    try (Engines engines = stack.engines;
        Dataset topic = stack.create(Stack.PARTITIONS)) {
      return throughFlink(lab, engines.flink().as(Calls.Flink.class), topic.target());
    }
  }

  private static Result onLedgers(Lab lab, Body body) throws Exception {
    try (BookKeeperCluster bookies =
            new BookKeeperCluster(
                Files.createTempDirectory("bookies"),
                3,
                List.of("-XX:+UseG1GC"),
                Map.of("journalFlushWhenQueueEmpty", "true"));
        Engines engines = Engines.onLedgers(lab.settings);
        Site site = new Site(engines, Settings.Stores.S3, null, Stack.PARTITIONS)) {
      Calls.LakestreamFlink flink = engines.flink().as(Calls.LakestreamFlink.class);
      Target stream = with(site.target(), Map.of("bookkeeper.uri", bookies.uri()));
      flink.setOption(stream, "wal.profile", "latency");
      Result result = body.run(flink, stream, bookies);
      Check.equal("The WAL's bytes in the bucket", 0L, site.logBytes());
      return result;
    }
  }

  private static Target with(Target target, Map<String, String> more) {
    Map<String, String> options = new HashMap<>(target.options());
    options.putAll(more);
    return new Target(target.name(), options);
  }
}
