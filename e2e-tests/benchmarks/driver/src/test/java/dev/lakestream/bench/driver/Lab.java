package dev.lakestream.bench.driver;

import dev.lakestream.bench.EventFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** All that the cases of one run share. Nothing starts before a case needs it. */
final class Lab implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("project.root"));
  static final Path MODULES = ROOT.resolve("e2e-tests").resolve("benchmarks");

  /** For logs and profiles. */
  static final Path OUTPUT = MODULES.resolve("target").resolve("last-run");

  final Settings settings;
  final LakestreamStack lakestream;

  /** On S3 and Oxia behind proxies, whichever stores were chosen. */
  final LakestreamStack proxied;

  final Work ours;
  final Work peer;

  private final Network network = new Network();
  private final KafkaStack kafka;
  private final Work undelayed;
  private final Work delayed;
  private Path eventFile;

  Lab(Settings settings) {
    this.settings = settings;
    Engines engines = Engines.onLakestream(settings);
    lakestream = new LakestreamStack(engines, settings.stores, null);
    proxied = new LakestreamStack(engines, Settings.Stores.S3, network);
    kafka = new KafkaStack(Engines.onKafka(settings));
    ours = new Work(this, lakestream, "lakestream");
    peer = new Work(this, kafka, "kafka");
    undelayed = new Work(this, proxied, "undelayed");
    delayed = new Work(this, proxied, "delayed");
  }

  /** Work on {@link #proxied}, whose stores answer at once from now on. */
  Work withoutDelay() {
    network.delay = Duration.ZERO;
    return undelayed;
  }

  /** The same with slow stores. */
  Work withDelay() {
    network.delay = Duration.ofMillis(50);
    return delayed;
  }

  /** What a write of so many records holds: it goes round and round the event file. */
  Events written(long count) {
    return new Events(count, distinctWritten(), false, false);
  }

  String eventFile() throws IOException {
    if (eventFile == null) {
      eventFile = Files.createTempFile("orders", null);
      EventFile.write(eventFile, distinctWritten());
    }
    return eventFile.toString();
  }

  private long distinctWritten() {
    // One mapping holds at most 2 GiB.
    return Math.min(settings.records(3_000_000), 3_000_000);
  }

  @Override
  public void close() throws Exception {
    try (kafka;
        lakestream;
        proxied) {
      lakestream.engines.close();
      kafka.engines.close();
    }
  }
}
