package dev.lakestream.bench.driver;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One stack's Flink and Spark JVMs. Each starts when it is needed, also after a close. */
final class Engines implements AutoCloseable {
  private final String stack;
  private final Settings settings;
  private final Map<String, List<String>> bundles;
  private final Map<String, WorkerProcess> running = new HashMap<>();

  private Engines(String stack, Settings settings, Map<String, List<String>> bundles) {
    this.stack = stack;
    this.settings = settings;
    this.bundles = bundles;
  }

  static Engines onKafka(Settings settings) {
    return new Engines("Kafka", settings, Map.of());
  }

  static Engines onLakestream(Settings settings) {
    return new Engines(
        "Lakestream",
        settings,
        Map.of(
            "flink",
            List.of("flink-connector-lakestream", "materialization-jobs"),
            "spark",
            List.of("spark-connector-lakestream")));
  }

  static Engines onLedgers(Settings settings) {
    return new Engines(
        "Lakestream",
        settings,
        Map.of(
            "flink",
            List.of(
                "flink-connector-lakestream",
                "materialization-jobs",
                "lakestream-core/bookkeeper")));
  }

  WorkerProcess flink() throws IOException {
    return of("flink");
  }

  WorkerProcess spark() throws IOException {
    return of("spark");
  }

  private WorkerProcess of(String engine) throws IOException {
    if (!running.containsKey(engine)) {
      running.put(engine, start(engine));
    }
    return running.get(engine);
  }

  private WorkerProcess start(String engine) throws IOException {
    List<String> classpath = new ArrayList<>();
    for (String module : bundles.getOrDefault(engine, List.of())) {
      classpath.add(bundleOf(module).toString());
    }
    Path target = Lab.MODULES.resolve(engine).resolve("target");
    classpath.add(target.resolve("classes").toString());
    classpath.add(Files.readString(target.resolve("classpath.txt")).strip());
    List<String> options =
        new ArrayList<>(
            List.of(
                "-Xms" + settings.heapMegabytes + "m",
                "-Xmx" + settings.heapMegabytes + "m",
                "-XX:+UseParallelGC"));
    Stream.of(
            "java.lang",
            "java.lang.invoke",
            "java.nio",
            "java.util",
            "sun.nio.ch",
            "sun.util.calendar")
        .forEach(name -> options.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    if (settings.profile) {
      // Without these, a sample in an inlined loop is charged to the next safepoint.
      options.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"));
    }
    return new WorkerProcess(
        engine + "-on-" + stack,
        options,
        String.join(File.pathSeparator, classpath),
        "dev.lakestream.bench." + engine + ".On" + stack);
  }

  private static Path bundleOf(String module) throws IOException {
    List<Path> jars = new ArrayList<>();
    try (DirectoryStream<Path> found =
        Files.newDirectoryStream(Lab.ROOT.resolve(module).resolve("target"), "*-bundle.jar")) {
      found.forEach(jars::add);
    }
    if (jars.isEmpty()) {
      throw new IOException(module + " has no bundle. Run ./mvnw -DskipTests package.");
    }
    return Collections.max(jars, Comparator.comparingLong(jar -> jar.toFile().lastModified()));
  }

  @Override
  public void close() {
    running.values().forEach(WorkerProcess::close);
    running.clear();
  }
}
