package dev.lakestream.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;

/** Assertions on our errors. */
public final class Failures {
  private Failures() {}

  public static void assertFails(
      LakestreamException.Kind kind, Runnable action, String... messageParts) {
    assertThatThrownBy(action::run)
        .isInstanceOfSatisfying(
            LakestreamException.class, e -> assertThat(e.kind()).as(e.getMessage()).isEqualTo(kind))
        .hasMessageContainingAll(messageParts);
  }
}
