package dev.lakestream.runner.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MissingMirrorTest {
  @Test
  void theErrorNamesTheJarToAdd() throws Exception {
    String withoutMirror =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.matches(".*(jobs/mirror/|lakestream-mirror|kafka-clients).*"))
            .collect(joining(File.pathSeparator));
    Process runner =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                withoutMirror,
                FlinkRunner.class.getName(),
                "mirror",
                "--topics",
                "orders")
            .redirectErrorStream(true)
            .start();

    assertThat(new String(runner.getInputStream().readAllBytes(), UTF_8))
        .startsWith("Error: Cannot use the mirror")
        .contains("lakestream-mirror-VERSION-bundle.jar");
    assertThat(runner.waitFor()).isEqualTo(1);
  }
}
