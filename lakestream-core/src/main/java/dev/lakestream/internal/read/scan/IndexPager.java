package dev.lakestream.internal.read.scan;

import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.log.FirstCopyFilter;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.List;

/** Reads a slice's index a page at a time. On any thread, but one page after another. */
final class IndexPager {
  private static final long FENCE_CHECK_MILLIS = 5_000;

  private final Storage storage;
  private final LogSlice slice;
  private final LogIndex index;
  private final FirstCopyFilter copies;
  private long fenceCheckedMillis;

  /**
   * @param hasMore false if it reaches the end of the log
   */
  record Page(List<Entry> entries, boolean hasMore) {}

  /**
   * @param isPassed whether it is void, or cannot match the filter
   */
  record Entry(IndexRecord record, boolean isPassed) {}

  IndexPager(Storage storage, LogSlice slice) {
    this.storage = storage;
    this.slice = slice;
    this.index = new LogIndex(storage, slice.log());
    this.copies = new FirstCopyFilter(index);
  }

  Page fetch(long from, int limit) {
    List<IndexRecord> records = storage.retrying(() -> index.fetchPage(from, slice.until(), limit));
    if (records.isEmpty()) {
      checkFence();
      return new Page(List.of(), false);
    }
    List<Entry> entries = new ArrayList<>();
    for (IndexRecord record : records) {
      entries.add(new Entry(record, !slice.mayMatch(record) || copies.isVoid(record)));
    }
    // A page leaves out the record in which a bounded slice ends, unless that is its only one.
    return new Page(entries, records.size() == limit || slice.until() != LogIndex.UNBOUNDED);
  }

  /** Without this, a reader would wait for ever at the end of a dropped stream. */
  private void checkFence() {
    long now = storage.now();
    if (now - fenceCheckedMillis >= FENCE_CHECK_MILLIS) {
      Fences.check(storage, index.log());
      fenceCheckedMillis = now;
    }
  }
}
