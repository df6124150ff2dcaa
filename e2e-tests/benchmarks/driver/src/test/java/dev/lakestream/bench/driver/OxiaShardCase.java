package dev.lakestream.bench.driver;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.oxia.OxiaMetadataStore;
import dev.lakestream.testing.servers.TestServers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;

/** What one shard of a real Oxia sustains, with fsync and one replica, for many logs at once. */
final class OxiaShardCase {
  private static final String UNIT = "appends/s";
  private static final int LOGS = 128;
  private static final int INDEX_RECORD_BYTES = 200;

  private final MetadataStore store;
  private final long[] ends = new long[LOGS];

  private OxiaShardCase(MetadataStore store) {
    this.store = store;
  }

  static Result run(Lab lab) throws Exception {
    Optional<Path> program = TestServers.findProgram("oxia", "oxia");
    if (program.isEmpty()) {
      return Result.of(UNIT, Double.NaN).with("skipped", "because no oxia program is on the PATH");
    }
    List<Integer> ports = TestServers.freePorts(2);
    String address = LOOPBACK + ":" + ports.get(0);
    try (TestServers.Running unused =
            TestServers.start(
                folder ->
                    List.of(
                        program.get().toString(),
                        "standalone",
                        "--shards=1",
                        "--public-addr=" + address,
                        "--metrics-addr=" + LOOPBACK + ":" + ports.get(1),
                        "--data-dir=" + folder.resolve("db"),
                        "--wal-dir=" + folder.resolve("wal")),
                Map.of(),
                () -> TestServers.isListening(ports.get(0)));
        MetadataStore store =
            OxiaMetadataStore.open("metadata", "oxia://" + address + "/default", Map.of())) {
      ProcessHandle server =
          ProcessHandle.current()
              .children()
              .filter(
                  child ->
                      child.info().commandLine().orElse("").contains("--public-addr=" + address))
              .findFirst()
              .orElseThrow();
      OxiaShardCase shard = new OxiaShardCase(store);
      Rate appends = measure(lab.settings, server, shard::append);
      Rate reads = measure(lab.settings, server, shard::findEnd);
      return Result.of(UNIT, appends.perSecond())
          .with("server_cpu_us_per_append", appends.serverMicros())
          .with("reads_per_s", reads.perSecond())
          .with("server_cpu_us_per_read", reads.serverMicros());
    }
  }

  private record Rate(double perSecond, double serverMicros) {}

  private static Rate measure(Settings settings, ProcessHandle server, IntConsumer operation)
      throws Exception {
    List<Rate> runs = new ArrayList<>();
    for (int run = 0; run <= settings.runs; run++) {
      double cpu = WorkerProcess.cpuSeconds(server);
      long began = System.nanoTime();
      long end = began + settings.scaled(10_000, 2_000) * 1_000_000;
      long count =
          Threads.runAll(LOGS, log -> repeat(log, operation, end)).stream()
              .mapToLong(Long::longValue)
              .sum();
      runs.add(
          new Rate(
              count * 1e9 / (System.nanoTime() - began),
              (WorkerProcess.cpuSeconds(server) - cpu) * 1e6 / count));
    }
    return new Rate(
        Cost.median(runs.stream().skip(1).mapToDouble(Rate::perSecond)),
        Cost.median(runs.stream().skip(1).mapToDouble(Rate::serverMicros)));
  }

  private static long repeat(int log, IntConsumer operation, long endNanos) {
    long count = 0;
    do {
      operation.accept(log);
      count++;
    } while (System.nanoTime() - endNanos < 0);
    return count;
  }

  private void append(int log) {
    ends[log]++;
    Check.equal(
        "The appended key",
        key(log, ends[log]).path(),
        store.append(sequence(log), new byte[INDEX_RECORD_BYTES], 1).key().path());
  }

  private void findEnd(int log) {
    Check.equal(
        "The last key",
        key(log, ends[log]).path(),
        store.floor(key(log, Long.MAX_VALUE)).orElseThrow().key().path());
  }

  private static Key sequence(int log) {
    return new Key("/bench/" + log + "/index", Integer.toString(log));
  }

  private static Key key(int log, long end) {
    String digits = Long.toString(end);
    return new Key(
        sequence(log).path() + "-" + "0".repeat(20 - digits.length()) + digits,
        Integer.toString(log));
  }
}
