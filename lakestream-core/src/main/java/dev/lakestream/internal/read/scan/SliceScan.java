package dev.lakestream.internal.read.scan;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.BatchSource;
import dev.lakestream.internal.read.decode.Batches;
import dev.lakestream.internal.read.decode.UrsaBatches;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.ledger.LedgerObject;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The progress of a {@link StreamScanner} through one slice. */
final class SliceScan<B> {
  /** What the slices of one scanner share. */
  record Shared<B>(
      Storage storage,
      BatchSource<B> source,
      Prefetcher prefetcher,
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
  private final TrimGuard trims;
  private final Deque<Segment> planned = new ArrayDeque<>();
  private final Map<Segment, Batches<B>> open = new HashMap<>();
  private IndexPager pager;

  /** For the page that follows the planned segments. */
  private @Nullable CompletableFuture<IndexPager.Page> look;

  private long position;
  private boolean behind = true;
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
    this.pager = new IndexPager(shared.storage(), slice);
    this.trims = new TrimGuard(shared.storage(), slice, shared.trimPolicy(), shared.listener());
    this.position = slice.from();
  }

  /** The segment that is read next, if the index has shown one. */
  @Nullable Segment head() {
    return planned.peek();
  }

  /** Whether the last record that the index has shown is in a ledger. */
  boolean endsInLedger() {
    return !planned.isEmpty() && LedgerObject.at(planned.getLast().record.location()).isPresent();
  }

  LogRef log() {
    return index.log();
  }

  boolean isFinished() {
    return position >= slice.until();
  }

  /** False if the last look at the index reached the end of the log, and no newer one has ended. */
  boolean isBehind() {
    return behind || (look != null && look.isDone());
  }

  LakestreamException endsEarly() {
    return index.endsBefore(slice.until());
  }

  /** Whether it has seen the end of its log, and has room for a look at what has come since. */
  boolean wantsNews(int limit) {
    return !behind && hasRoomFor(limit);
  }

  /** Starts a look at the index, if one is of use. */
  void startLook(int limit) {
    if (hasRoomFor(limit)) {
      IndexPager own = pager;
      long from = plannedUntil();
      look = shared.storage().async(() -> own.fetch(from, limit));
    }
  }

  /** Completes when the look does, with whether it found records or failed. */
  CompletableFuture<Boolean> news() {
    return look == null
        ? completedFuture(false)
        : look.handle((page, failure) -> page == null || !page.entries().isEmpty());
  }

  /** Waits for the index to show more to read. Does nothing if there is a {@link #head()}. */
  void plan(int limit) {
    if (head() != null) {
      return;
    }
    startLook(limit);
    if (look == null) {
      if (!isFinished()) {
        shared.listener().onPruned(slice.until() - position);
        position = slice.until();
      }
      return;
    }
    try {
      add(Futures.await(look));
    } catch (RuntimeException e) {
      release();
      if (!(e instanceof LakestreamException own && own.kind() == DATA_LOSS)
          || !skipTo(trims.fetchFirstOffset(0))) {
        throw e;
      }
      plan(limit);
    }
  }

  /** Keeps the plan ahead of the reader, with no wait. */
  void planAhead(int limit) {
    takeLook();
    if (behind && !planned.isEmpty()) {
      startLook(limit);
    }
  }

  /** Whether a look has ended with records. One that failed is left for {@link #plan}. */
  boolean takeLook() {
    int before = planned.size();
    if (look != null && look.isDone() && !look.isCompletedExceptionally()) {
      add(Futures.await(look));
    }
    return planned.size() > before;
  }

  private boolean hasRoomFor(int limit) {
    long from = plannedUntil();
    return look == null
        && planned.size() <= limit / 2
        && from < slice.until()
        && (slice.until() == LogIndex.UNBOUNDED || slice.between(from, slice.until()).mayMatch());
  }

  private long plannedUntil() {
    return planned.isEmpty() ? position : planned.getLast().until;
  }

  private void add(IndexPager.Page page) {
    look = null;
    behind = page.hasMore();
    long pageStart = plannedUntil();
    for (IndexPager.Entry entry : page.entries()) {
      IndexRecord record = entry.record();
      long until = Math.min(record.endOffset(), slice.until());
      Segment segment =
          new Segment(
              shared.segmentNumbers().getAsLong(), record, plannedUntil(), until, entry.isPassed());
      CompactedRange range = record.compacted() == null ? null : record.compacted().range();
      // A deleted range proves the trim, even to a reader that is given an old trim mark.
      long known = range != null && range.isDeleted() ? range.endOffset() : 0;
      if (known > 0 || (segment.from == pageStart && trims.takeCheckAt(record))) {
        segment.firstOffset = shared.storage().async(() -> trims.fetchFirstOffset(known));
      }
      planned.add(segment);
      // Opening a range reports its dead letters, which must wait their turn.
      if (!segment.isPassed && range != null && range.deadLetters() == null) {
        shared.prefetcher().expectFile(segment, () -> openAhead(segment));
      } else {
        shared.prefetcher().expect(segment);
      }
    }
  }

  private void openAhead(Segment segment) {
    try {
      batchesOf(segment);
    } catch (LakestreamException ignored) {
      // It fails again in its turn, once the records before it are out.
    }
  }

  /** Completes when what has been asked for of the {@link #head()} is there. */
  CompletableFuture<?> arrival() {
    Segment segment = planned.element();
    CompletableFuture<?> bytes = shared.prefetcher().arrival(segment);
    return bytes.isDone() && segment.firstOffset != null ? segment.firstOffset : bytes;
  }

  /** Reads on in the {@link #head()}; with none, only reports where the scan is. */
  Fetched<B> step() {
    Segment segment = head();
    if (segment == null) {
      return new Fetched<>(id, slice, null, position, null);
    }
    if (segment.firstOffset != null && skipTo(Futures.await(segment.firstOffset))) {
      release();
      return new Fetched<>(id, slice, null, position, null);
    }
    segment.firstOffset = null;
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
      drop(planned.remove());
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
    releaseAhead();
    if (!planned.isEmpty()) {
      drop(planned.remove());
    }
  }

  /** Frees all but the {@link #head()}, which may be costly to open again. */
  void releaseAhead() {
    behind = true;
    trims.forgetChecks();
    if (look != null) {
      look.cancel(false);
      look = null;
      // The look may still be running.
      pager = new IndexPager(shared.storage(), slice);
    }
    while (planned.size() > 1) {
      drop(planned.removeLast());
    }
  }

  private void drop(Segment segment) {
    Batches<B> batches = open.remove(segment);
    if (batches != null) {
      batches.close();
    }
    shared.prefetcher().release(segment);
  }

  private Batches<B> batchesOf(Segment segment) {
    // Not computeIfAbsent: opening one segment can open the next ones ahead.
    Batches<B> batches = open.get(segment);
    if (batches == null) {
      batches = open(segment);
      open.put(segment, batches);
    }
    return batches;
  }

  private Batches<B> open(Segment segment) {
    LogSlice part = slice.between(segment.from, segment.until);
    CompactedExtras compacted = segment.record.compacted();
    int schemaVersion = segment.record.schemaVersion();
    return compacted != null
        ? shared.source().openCompacted(part, compacted.range())
        : openKafkaBatches(segment, part)
            .map(records -> shared.source().fromRecords(part, schemaVersion, records));
  }

  private Batches<RecordBatch> openKafkaBatches(Segment segment, LogSlice part) {
    if (!segment.record.isWal()) {
      return new UrsaBatches(shared.storage(), part, segment.record);
    }
    Prefetcher.Download download = shared.prefetcher().require(segment);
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
    if (!skipTo(trims.fetchFirstOffset(0))
        && shared.storage().insist(() -> isIndexed(segment), named -> !named)) {
      throw CORRUPT.error(
          failure,
          "Cannot read %s at offset %d: the index names an object that is gone. Restore it from a backup. %s",
          index.log(),
          position,
          failure.getMessage());
    }
    release();
  }

  private boolean isIndexed(Segment segment) {
    return index
        .find(position)
        .filter(record -> record.value().equals(segment.record.value()))
        .isPresent();
  }

  /** Whether it has moved on, because the log starts at a later offset. */
  private boolean skipTo(long firstOffset) {
    long before = position;
    position = trims.resumeAt(position, firstOffset);
    return position > before;
  }
}
