package dev.lakestream.internal.read.scan;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;

import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.ledger.LedgerObject;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies a {@link TrimPolicy} to one slice. */
final class TrimGuard {
  private static final Logger LOG = LoggerFactory.getLogger(TrimGuard.class);
  private static final long LEDGER_CHECK_MILLIS = 1000;

  private final Storage storage;
  private final LogSlice slice;
  private final TrimPolicy policy;
  private final ScanListener listener;
  private long nextLedgerCheckMillis;

  TrimGuard(Storage storage, LogSlice slice, TrimPolicy policy, ScanListener listener) {
    this.storage = storage;
    this.slice = slice;
    this.policy = policy;
    this.listener = listener;
  }

  /**
   * Whether the page of the index that starts with this record needs a look at the trim mark. If
   * so, the caller must look. The tail of a log on ledgers has hundreds of pages a second.
   */
  boolean takeCheckAt(IndexRecord first) {
    if (LedgerObject.at(first.location()).isEmpty()) {
      return true;
    }
    long now = storage.now();
    if (now < nextLedgerCheckMillis) {
      return false;
    }
    nextLedgerCheckMillis = now + LEDGER_CHECK_MILLIS;
    return true;
  }

  /** For a scan that gives up its plan, and with it any look that it has not acted on. */
  void forgetChecks() {
    nextLedgerCheckMillis = 0;
  }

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
