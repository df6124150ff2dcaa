package dev.lakestream.materialize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.lakestream.api.StreamId;
import dev.lakestream.testing.JavaProcess;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Dstreams=1000 -Dheap=2g} runs it at full size. */
class ManyStreamsTest {
  @Test
  @Timeout(1800)
  void oneJobServesThemAllInASmallHeap(@TempDir Path folder) throws Exception {
    ProcessBuilder builder =
        JavaProcess.of(
            ManyStreamsTest.class, folder.toString(), System.getProperty("streams", "12"));
    builder
        .command()
        .replaceAll(
            word -> word.startsWith("-Xmx") ? "-Xmx" + System.getProperty("heap", "256m") : word);
    builder.command().add(1, "-XX:+ExitOnOutOfMemoryError");
    Path output = folder.resolve("output");
    Process job = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      assertThat(job.waitFor()).as(() -> read(output)).isZero();
    } finally {
      job.destroyForcibly();
    }
    read(output).lines().filter(line -> line.contains(" streams: ")).forEach(System.out::println);
  }

  private static String read(Path file) {
    return contentOf(file.toFile(), UTF_8);
  }

  /** The client, the job manager and the task manager all share this JVM's heap. */
  public static void main(String[] args) {
    try (TestLake lake = new TestLake(Path.of(args[0], "lake"));
        TestCluster cluster = new TestCluster()) {
      run(lake, cluster, Integer.parseInt(args[1]));
    } catch (Exception | AssertionError e) {
      e.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private static void run(TestLake lake, TestCluster cluster, int count) throws Exception {
    Map<String, String> options = Map.of("table.freshness", count > 100 ? "1 min" : "2 s");
    List<StreamId> streams =
        IntStream.range(0, count).mapToObj(i -> lake.create("s" + i, options)).toList();
    streams.forEach(stream -> lake.write(stream, 0, 30));
    long start = System.nanoTime();
    MaterializeJob.parse("--warehouse", lake.folder.toString())
        .run(cluster.environment(JobTest.DETACHED), System.out);
    long mostLive = 0;
    for (StreamId stream : streams) {
      while (cluster.metric(stream, "records") < 30
          || cluster.metric(stream, "freshnessMillis") > 0) {
        assertThat(cluster.liveJobs()).isNotEmpty();
        mostLive = Math.max(mostLive, heapAfterLastCollection());
        Thread.sleep(200);
      }
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    System.gc();
    System.out.printf(
        Locale.ROOT,
        "%d streams: %.0f s, heap after a collection at most %d MB, and %d MB at the end%n",
        count,
        seconds,
        mostLive >> 20,
        heapAfterLastCollection() >> 20);
    assertThat(cluster.counter("failedCommits")).isZero();
    cluster.cancelJobs();
    for (StreamId stream : streams) {
      assertThat(lake.table(stream.toString()).currentSnapshot().summary())
          .containsEntry("total-records", "30");
    }
  }

  /** Garbage in the old generation counts until that is collected. */
  private static long heapAfterLastCollection() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(
            pool ->
                (pool.getName().contains("Eden") ? pool.getCollectionUsage() : pool.getUsage())
                    .getUsed())
        .sum();
  }
}
