package dev.lakestream.internal.read;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;

import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Storage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies a {@link TrimPolicy} to one slice. */
record TrimGuard(Storage storage, LogSlice slice, TrimPolicy policy, ScanListener listener) {
  private static final Logger LOG = LoggerFactory.getLogger(TrimGuard.class);

  /** The first offset that the scan may read. Safe from any thread. */
  long fetchFirstOffset(long knownStart) {
    return policy.action() == TrimPolicy.Action.READ_ANYWAY
        ? 0
        : Math.max(
            knownStart, storage.retrying(() -> TrimMarks.fetchEnforced(storage, slice.log())));
  }

  /** Where a scan that is at the position goes on, if the policy lets it. */
  long resumeAt(long position, long firstOffset) {
    if (position >= firstOffset) {
      return position;
    }
    if (policy.action() == TrimPolicy.Action.FAIL) {
      throw DATA_LOSS.error(
          "Cannot read %s from offset %d: it was trimmed, and now starts at offset %d. %s",
          slice.log(), position, firstOffset, policy.remedy());
    }
    long resume = Math.min(firstOffset, slice.until());
    LOG.warn("Skipping the trimmed offsets {} to {} of {}", position, resume - 1, slice.log());
    listener.onSkipped(slice.log(), position, resume);
    return resume;
  }
}
