package dev.lakestream.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.testing.JavaProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Flink bundle beside an older Avro, the Kafka connector and Iceberg, with no Hadoop. */
class NeighboursIT {
  @ParameterizedTest(name = "ours first: {0}")
  @ValueSource(booleans = {true, false})
  void writesCompactsAndReads(boolean oursFirst, @TempDir Path folder) throws Exception {
    // First, as it skips the test in a build that has copied no neighbours.
    Path ours = Bundle.FLINK.jar();
    List<Path> jars = new ArrayList<>(Jars.neighbours("flink"));
    jars.add(oursFirst ? 0 : jars.size(), ours);
    jars.addAll(Jars.in(Programs.require("flink").resolve("lib")));
    jars.add(Jars.programs());

    List<String> java = new ArrayList<>(List.of(Jars.jdk("java"), "-Xmx768m"));
    java.addAll(JavaProcess.TUNING);
    java.addAll(
        List.of(
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            Jars.classPath(jars),
            "dev.lakestream.programs.FlinkRoundTrip"));
    String out = new Command(folder, Map.of(), java).await().succeeded().out();

    assertThat(out.lines().filter(line -> line.startsWith("+I")))
        .containsExactly("+I[1, tea]", "+I[2, rice]");
    assertThat(out).contains("Avro 1.11.", "Apache Iceberg 1.", "Tables with data: 2");
    assertThat(folder.resolve("lake"))
        .isDirectoryRecursivelyContaining("glob:**.parquet")
        .isDirectoryRecursivelyContaining("glob:**/snap-*.avro")
        .isDirectoryRecursivelyContaining("glob:**/_delta_log/*01.json")
        .isDirectoryRecursivelyContaining("glob:**/_delta_log/*01.checkpoint.parquet");
  }
}
