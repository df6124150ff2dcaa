package dev.lakestream.internal.limit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.testing.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class LimitsTest {
  @Test
  @Timeout(900)
  void underASmallHeapInputAtEachLimitWorksAndMoreIsRefusedCheaply(@TempDir Path folder)
      throws Exception {
    Process probes =
        JavaProcess.of(LimitProbes.class, folder.toString()).redirectErrorStream(true).start();
    try {
      String output = new String(probes.getInputStream().readAllBytes(), UTF_8);
      assertThat(probes.waitFor()).as(output).isZero();
      assertThat(output.lines().filter(line -> line.startsWith("holds: ")))
          .hasSameSizeAs(Limit.values());
    } finally {
      probes.destroyForcibly();
    }
  }

  @Test
  void theManualGivesEachLimit() throws IOException {
    List<String> listed =
        Files.readAllLines(Path.of("../docs/limits.md")).stream()
            .filter(line -> line.startsWith("| "))
            .skip(1)
            .map(row -> row.split("\\|", -1)[2].strip())
            .toList();
    assertThat(listed).isEqualTo(Stream.of(Limit.values()).map(Limit::amount).toList());
  }
}
