package dev.lakestream.internal.read;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.log.FirstCopyFilter;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The progress of a {@link StreamScanner} through one slice. */
final class SliceScan<B> {
  private static final Logger LOG = LoggerFactory.getLogger(SliceScan.class);
  private static final long FENCE_CHECK_MILLIS = 5_000;

  /** What the slices of one scanner share. */
  record Shared<B>(
      Storage storage,
      BatchSource<B> source,
      WalPrefetcher prefetcher,
      TrimPolicy trimPolicy,
      ScanListener listener,
      LongSupplier segmentNumbers) {

    Shared<B> with(BatchSource<B> other) {
      return new Shared<>(storage, other, prefetcher, trimPolicy, listener, segmentNumbers);
    }
  }

  final String id;
  private final LogSlice slice;
  private final Shared<B> shared;
  private final LogIndex index;
  private final FirstCopyFilter copies;
  private final Deque<Segment> planned = new ArrayDeque<>();
  private @Nullable Batches<B> open;
  private long position;
  private boolean behind = true;
  private long fenceCheckedMillis;
  private final @Nullable Supplier<LatestOffsets> findLatest;
  private @Nullable LatestOffsets latest;

  /** {@code findLatest} is null to give every record. */
  SliceScan(
      String id, LogSlice slice, Shared<B> shared, @Nullable Supplier<LatestOffsets> findLatest) {
    this.findLatest = findLatest;
    this.id = id;
    this.slice = slice;
    this.shared = shared;
    this.index = new LogIndex(shared.storage(), slice.log());
    this.copies = new FirstCopyFilter(index);
    this.position = slice.from();
  }

  /** The segment that is read next, if the index has shown one. */
  @Nullable Segment head() {
    return planned.peek();
  }

  LogRef log() {
    return index.log();
  }

  boolean isFinished() {
    return position >= slice.until();
  }

  /** False if the last look at the index reached the end of the log. */
  boolean isBehind() {
    return behind;
  }

  LakestreamException endsEarly() {
    return index.endsBefore(slice.until());
  }

  /** Looks in the index for more to read. Call only when there is no {@link #head()}. */
  void plan(int limit) {
    if (isFinished()) {
      return;
    }
    if (slice.until() != LogIndex.UNBOUNDED && !slice.between(position, slice.until()).mayMatch()) {
      shared.listener().onPruned(slice.until() - position);
      position = slice.until();
      return;
    }
    Storage storage = shared.storage();
    List<IndexRecord> page;
    try {
      page = storage.retrying(() -> index.fetchPage(position, slice.until(), limit));
    } catch (LakestreamException e) {

      if (e.kind() != DATA_LOSS || !skipTrimmed(0)) {
        throw e;
      }
      plan(limit);
      return;
    }
    behind = page.size() == limit;
    if (page.isEmpty()) {
      checkFence();
      return;
    }
    CompactedExtras oldest = page.get(0).compacted();
    // A deleted range proves the trim, even to a reader that is given an old trim mark.
    if (skipTrimmed(
        oldest != null && oldest.range().isDeleted() ? oldest.range().endOffset() : 0)) {
      plan(limit);
      return;
    }
    // All or nothing, so that planning can be tried again after a failure.
    List<Segment> segments = new ArrayList<>();
    long from = position;
    for (IndexRecord record : page) {
      long until = Math.min(record.endOffset(), slice.until());
      segments.add(
          new Segment(
              shared.segmentNumbers().getAsLong(),
              record,
              from,
              until,
              !slice.mayMatch(record) || copies.isVoid(record)));
      from = until;
    }
    planned.addAll(segments);
    segments.forEach(shared.prefetcher()::expect);
  }

  /** Reads on in the {@link #head()}; with none, only reports where the scan is. */
  Fetched<B> step() {
    Segment segment = head();
    if (segment == null) {
      return new Fetched<>(id, slice, null, position, null);
    }
    if (findLatest != null && latest == null && !segment.isPassed) {
      latest = findLatest.get();
    }
    if (segment.isPassed && !slice.mayMatch(segment.record)) {
      shared.listener().onPruned(segment.until - position);
    }
    B batch;
    try {
      batch = segment.isPassed ? null : batchesOf(segment).next();
    } catch (LakestreamException e) {
      replanIfReplaced(segment, e);
      return new Fetched<>(id, slice, null, position, null);
    }
    if (batch == null) {
      position = segment.until;
    } else {
      LongVector offsets = shared.source().offsets(batch);
      position = offsets.get(offsets.size() - 1) + 1;
    }
    if (position == segment.until) {
      dropHead();
    }
    return new Fetched<>(
        id, slice, batch == null ? null : onlyLatest(batch), position, segment.record);
  }

  private @Nullable B onlyLatest(B batch) {
    if (latest == null) {
      return batch;
    }
    LongVector offsets = shared.source().offsets(batch);
    int[] rows = latest.rowsIn(offsets);
    if (rows.length == 0) {
      return null;
    }
    return rows.length == offsets.size() ? batch : shared.source().select(batch, rows);
  }

  /** Frees what it holds. It can still be planned again. */
  void release() {
    behind = true;
    while (!planned.isEmpty()) {
      dropHead();
    }
  }

  /** Frees all but the {@link #head()}, which may be costly to open again. */
  void releaseAhead() {
    while (planned.size() > 1) {
      behind = true;
      shared.prefetcher().release(planned.removeLast());
    }
  }

  private void dropHead() {
    if (open != null) {
      open.close();
      open = null;
    }
    shared.prefetcher().release(planned.remove());
  }

  private Batches<B> batchesOf(Segment segment) {
    if (open == null) {
      LogSlice part = slice.between(segment.from, segment.until);
      CompactedExtras compacted = segment.record.compacted();
      int schemaVersion = segment.record.schemaVersion();
      open =
          compacted != null
              ? shared.source().openCompacted(part, compacted.range())
              : openKafkaBatches(segment, part)
                  .map(records -> shared.source().fromRecords(part, schemaVersion, records));
    }
    return open;
  }

  private Batches<RecordBatch> openKafkaBatches(Segment segment, LogSlice part) {
    if (!segment.record.isWal()) {
      return new UrsaBatches(shared.storage(), part, segment.record);
    }
    WalPrefetcher.Download download = shared.prefetcher().require(segment);
    return new WalBatches(segment, Futures.await(download.bytes), download.position);
  }

  /** An object may be gone because it was compacted or trimmed. Any other failure is thrown. */
  private void replanIfReplaced(Segment segment, LakestreamException failure) {
    if (failure.kind() == CORRUPT && segment.record.isWal()) {
      throw CORRUPT.error(
          failure,
          "Cannot read %s at offset %d: WAL object %s is damaged (%s). Restore the object from a backup.",
          index.log(),
          position,
          shared.storage().objects().uri(WalSection.objectKey(segment.record.location())),
          failure.getMessage());
    }
    if (failure.kind() == CORRUPT) {
      throw CORRUPT.error(
          failure, "Cannot read %s at offset %d. %s", index.log(), position, failure.getMessage());
    }
    if (failure.kind() != NOT_FOUND) {
      throw failure;
    }
    if (!skipTrimmed(0)
        && index
            .find(position)
            .filter(record -> record.value().equals(segment.record.value()))
            .isPresent()) {
      throw CORRUPT.error(
          failure,
          "Cannot read %s at offset %d: the index names an object that is gone. Restore it from a backup. %s",
          index.log(),
          position,
          failure.getMessage());
    }
    release();
  }

  private boolean skipTrimmed(long knownStart) {
    TrimPolicy policy = shared.trimPolicy();
    long first =
        policy.action() == TrimPolicy.Action.READ_ANYWAY
            ? 0
            : Math.max(knownStart, TrimMarks.fetchEnforced(shared.storage(), index.log()));
    if (position >= first) {
      return false;
    }
    if (policy.action() == TrimPolicy.Action.FAIL) {
      throw DATA_LOSS.error(
          "Cannot read %s from offset %d: it was trimmed, and now starts at offset %d. %s",
          index.log(), position, first, policy.remedy());
    }
    long resume = Math.min(first, slice.until());
    LOG.warn("Skipping the trimmed offsets {} to {} of {}", position, resume - 1, index.log());
    shared.listener().onSkipped(index.log(), position, resume);
    position = resume;
    return true;
  }

  /** Without this, a reader would wait for ever at the end of a dropped stream. */
  private void checkFence() {
    long now = shared.storage().now();
    if (now - fenceCheckedMillis >= FENCE_CHECK_MILLIS) {
      Fences.check(shared.storage(), index.log());
      fenceCheckedMillis = now;
    }
  }
}
