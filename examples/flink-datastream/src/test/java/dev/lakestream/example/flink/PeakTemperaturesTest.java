package dev.lakestream.example.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class PeakTemperaturesTest {
  @Test
  @Timeout(180)
  void eachMinutesPeakGoesToOneOfTwoStreams(@TempDir Path warehouse) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();

    PeakTemperatures.run(warehouse.toString(), new PrintStream(out, true, UTF_8));

    assertThat(out.toString(UTF_8).lines())
        .containsExactly(
            "plant.peaks 2026-01-01T12:00:59.999Z {\"sensor\":\"boiler\",\"celsius\":74}",
            "plant.peaks 2026-01-01T12:00:59.999Z {\"sensor\":\"pump\",\"celsius\":40}",
            "plant.peaks 2026-01-01T12:01:59.999Z {\"sensor\":\"pump\",\"celsius\":42}",
            "plant.alerts 2026-01-01T12:01:59.999Z {\"sensor\":\"boiler\",\"celsius\":86}");
  }
}
