package dev.lakestream.spark.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import org.junit.jupiter.api.Test;

class WriteDriverTest {
  @Test
  void aCommitCutShortByAStopIsReportedAsSparkExpectsEvenIfTheFlagWasLost() {
    LakestreamException outage = UNAVAILABLE.error("down");
    LakestreamException stopped =
        UNAVAILABLE.error(UNAVAILABLE.error(new InterruptedException(), "waiting"), "committed");

    assertThat(WriteDriver.orInterruption(outage)).isSameAs(outage);
    assertThat(WriteDriver.orInterruption(stopped))
        .isInstanceOf(UncheckedIOException.class)
        .hasCauseInstanceOf(InterruptedIOException.class);
  }
}
