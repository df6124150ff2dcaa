package dev.lakestream.bench.driver;

import picocli.CommandLine.Option;

/** The options that say how to measure. */
final class Settings {
  enum Stores {
    EMBEDDED,
    S3
  }

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "Multiplies every record count and duration. Default: 1")
  double scale = 1;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Measured runs, after the warm-up. The figure is their median. Default: 3")
  int runs = 3;

  @Option(
      names = "--stores",
      paramLabel = "embedded|s3",
      description = "A local folder with SQLite, or S3 with Oxia. Default: embedded")
  Stores stores = Stores.EMBEDDED;

  @Option(
      names = "--heap",
      paramLabel = "MB",
      description = "Of each Flink and Spark JVM. Default: 3072")
  int heapMegabytes = 3072;

  @Option(names = "--no-kafka", description = "Measure only Lakestream, and give no ratio.")
  boolean noKafka;

  @Option(
      names = "--profile",
      description = "Record Lakestream's runs with JFR, and print their top frames on stderr.")
  boolean profile;

  long scaled(long full, long least) {
    return Math.max(least, Math.round(full * scale));
  }

  long records(long full) {
    return scaled(full, 1_000);
  }
}
