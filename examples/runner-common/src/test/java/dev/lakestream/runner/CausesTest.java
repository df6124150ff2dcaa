package dev.lakestream.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class CausesTest {
  private final Causes causes =
      new Causes(List.of(ArithmeticException.class), message -> message.replace("Job failed", ""));

  @Test
  void ourOwnMessageWinsOverWrappersAndCauses() {
    Throwable ours = LakestreamException.Kind.CORRUPT.error(new IOException("EOF"), "Restore it.");
    Throwable failure = new RuntimeException("Cannot run", ours);

    assertThat(causes.describe(failure)).isEqualTo("Restore it.");
    assertThat(causes.isExpected(failure)).isTrue();
  }

  @Test
  void otherwiseTheInnermostMessagesThatSaySomethingAreShown() {
    Throwable repeated = new IOException("Bad line: no comma", new IOException("no comma"));
    Throwable failure =
        new RuntimeException(
            "a", new IOException("Reading f", new IOException("Job failed", repeated)));

    assertThat(causes.describe(failure)).isEqualTo("Reading f: Bad line: no comma");
    assertThat(causes.isExpected(failure)).isFalse();
    assertThat(causes.isExpected(new RuntimeException(new ArithmeticException()))).isTrue();
  }

  @Test
  void anErrorIsNamed() {
    assertThat(causes.describe(new RuntimeException(new OutOfMemoryError("Java heap space"))))
        .isEqualTo("java.lang.OutOfMemoryError: Java heap space");
  }
}
