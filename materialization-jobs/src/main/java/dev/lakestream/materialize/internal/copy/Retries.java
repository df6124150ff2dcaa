package dev.lakestream.materialize.internal.copy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.option.Option;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** When a copy that has failed may try again, by its options. */
final class Retries {
  private static final int MOST_IN_ONE_PASS = 3;
  private static final long LONGEST_DELAY_MILLIS = Duration.ofMinutes(5).toMillis();

  private final int most;
  private final long firstDelayMillis;
  private int failures;
  private long notBeforeMillis;

  /** With the defaults, if the options are what cannot be read. */
  Retries(@Nullable CopyPolicy policy, boolean once) {
    this.most =
        orDefault(policy, CopyOptions.MAX_RETRIES)
            .orElse(once ? MOST_IN_ONE_PASS : Integer.MAX_VALUE);
    this.firstDelayMillis =
        Math.min(LONGEST_DELAY_MILLIS, orDefault(policy, CopyOptions.RETRY_DELAY).toMillis());
  }

  void onFailure(long nowMillis) {
    notBeforeMillis =
        nowMillis + Math.min(firstDelayMillis << Math.min(failures++, 20), LONGEST_DELAY_MILLIS);
  }

  boolean areUsedUp() {
    return failures > most;
  }

  /** Zero if it may try now. */
  Duration delay(long nowMillis) {
    return Duration.ofMillis(Math.max(0, notBeforeMillis - nowMillis));
  }

  private static <T> T orDefault(@Nullable CopyPolicy policy, Option<T> option) {
    try {
      return policy == null ? option.get(Map.of()) : policy.get(option);
    } catch (LakestreamException unreadable) {
      return option.get(Map.of());
    }
  }
}
