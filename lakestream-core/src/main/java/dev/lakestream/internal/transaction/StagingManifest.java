package dev.lakestream.internal.transaction;

import dev.lakestream.internal.log.WalSection;
import java.util.List;

/** What a transaction will append to each log, in order. */
record StagingManifest(List<LogAppends> logs) {
  /** {@code floor} is where the log ended before any of the sections could have been appended. */
  record LogAppends(int partition, long floor, List<WalSection> sections) {}
}
