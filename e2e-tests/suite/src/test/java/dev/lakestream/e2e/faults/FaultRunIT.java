package dev.lakestream.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.e2e.Bundle;
import dev.lakestream.e2e.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The short form of {@code e2e-tests/fault-run}. */
class FaultRunIT {
  private static final String KINDS =
      "kill-jobmanager,zombie-taskmanager,rescale,full-warehouse-disk,kill-spark,"
          + "cut-oxia,lose-oxia-replies,pause-s3,lose-s3-replies";

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void noRecordIsLostDoubledOrReordered(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
      throws Exception {
    List.of("s3", "flink", "spark", "pyiceberg", "deltalake").forEach(Programs::require);
    assertThat(Bundle.FLINK.jar()).exists();

    FaultRun.Result result =
        FaultRun.run(
            Settings.parse(
                "--faults=9",
                "--kinds=" + KINDS,
                "--overlap=1",
                "--slowdown=2",
                "--records=200000",
                "--folder=" + folder.resolve("run")));

    assertThat(result.passed()).as(result.summary()).isTrue();
    assertThat(result.summary()).contains(KINDS.split(",")).contains("lost with the JobManager");
    assertThat(result.summary().lines().filter(line -> line.endsWith("records, right")))
        .hasSize(20);
  }
}
