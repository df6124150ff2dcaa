package dev.lakestream.internal.log;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** Reads and writes the index of one log. */
public final class LogIndex {
  /** The bound of a range that reaches to wherever the log ends. */
  public static final long UNBOUNDED = Long.MAX_VALUE;

  private static final int PAGE = 1024;

  private final Storage storage;
  private final LogRef log;

  public LogIndex(Storage storage, LogRef log) {
    this.storage = storage;
    this.log = log;
  }

  public LogRef log() {
    return log;
  }

  public Optional<IndexRecord> findLast() {
    return ofThisLog(storage.metadata().floor(lastKeyEndingAt(UNBOUNDED)));
  }

  /** The offset that the next append will get. */
  public long fetchEndOffset() {
    return findLast().map(IndexRecord::endOffset).orElse(0L);
  }

  /** The same, but an end below the one expected is first taken for a stale read. */
  public long fetchEndOffset(long expected) {
    return storage.insist(() -> storage.retrying(this::fetchEndOffset), end -> end >= expected);
  }

  /** The first record that ends above the offset. */
  public Optional<IndexRecord> find(long offset) {
    return ofThisLog(storage.metadata().higher(lastKeyEndingAt(offset)));
  }

  /**
   * Up to {@code limit} records that cover [from, until) from its start, with no hole; none if the
   * log ends at or before {@code from}. While a compaction is half applied, a record may start
   * before the end of the one before it.
   *
   * @throws LakestreamException of kind {@code DATA_LOSS} if retention has deleted {@code from}
   */
  public List<IndexRecord> fetchPage(long from, long until, int limit) {
    List<IndexRecord> page =
        storage.metadata().scan(lastKeyEndingAt(from), lastKeyEndingAt(until), limit).stream()
            .map(entry -> IndexRecord.parse(log, entry))
            .toList();
    if (page.isEmpty() && until != UNBOUNDED) {
      page = find(from).stream().toList();
    }
    long covered = from;
    int count = 0;
    // A hole further on may come from a compaction that overtook the scan; the next page will tell.
    while (count < page.size() && page.get(count).baseOffset() <= covered) {
      covered = page.get(count++).endOffset();
    }
    if (count == 0 && !page.isEmpty()) {
      long stored = page.get(0).baseOffset();
      if (stored
          <= storage.insist(() -> TrimMarks.fetchEnforced(storage, log), mark -> stored <= mark)) {
        throw LakestreamException.Kind.DATA_LOSS.error(
            "Cannot read %s from offset %d: it was trimmed, and the records below offset %d are deleted. Start from the earliest offset.",
            log, from, stored);
      }
      throw CORRUPT.error(
          "Cannot read %s: no index record covers offsets %d to %d. Restore the metadata store from a backup.",
          log, from, page.get(0).baseOffset() - 1);
    }
    return page.subList(0, count);
  }

  /**
   * The records that cover [from, until), fetched as they are needed. A bound other than {@link
   * #UNBOUNDED} must be an offset that the log is known to have reached.
   */
  public Stream<IndexRecord> records(long from, long until) {
    return pages(from, start -> nextPage(start, until));
  }

  /**
   * The same, for upkeep that goes by an entry of the journal. If the offsets have been deleted
   * since, that entry is out of date and nothing is lost: it fails as {@code UNAVAILABLE}.
   */
  public Stream<IndexRecord> recordsForUpkeep(long from, long until) {
    return pages(
        from,
        start -> {
          try {
            return nextPage(start, until);
          } catch (LakestreamException e) {
            throw e.kind() == LakestreamException.Kind.DATA_LOSS
                ? UNAVAILABLE.error(e, "Another job has changed %s meanwhile. Try again.", log)
                : e;
          }
        });
  }

  private static Stream<IndexRecord> pages(long from, LongFunction<List<IndexRecord>> pageAt) {
    return Stream.iterate(
            pageAt.apply(from),
            page -> !page.isEmpty(),
            page -> pageAt.apply(page.get(page.size() - 1).endOffset()))
        .flatMap(List::stream);
  }

  private List<IndexRecord> nextPage(long from, long until) {
    if (from >= until) {
      return List.of();
    }
    return storage.retrying(
        () -> {
          List<IndexRecord> page = fetchPage(from, until, PAGE);
          if (page.isEmpty() && until != UNBOUNDED) {
            throw endsBefore(until);
          }
          return page;
        });
  }

  /** The error for a log that should have reached the offset. A stale read may be why. */
  public LakestreamException endsBefore(long until) {
    return UNAVAILABLE.error(
        "Cannot read %s up to offset %d: the metadata store says that it ends before that. Try again; if the store was restored from a backup, start from an earlier offset.",
        log, until);
  }

  /**
   * Reports each WAL object that entered the log in [from, until), compacted or not, in offset
   * order. Late records are left out. Offsets that retention has deleted are reported as one append
   * with no location. An append may be reported twice.
   *
   * @return the offset where the search ended
   */
  public long searchAppends(long from, long until, Consumer<Append> found) {
    try {
      return storage.lookingAgain(() -> searchStored(from, until, found));
    } catch (LakestreamException e) {
      if (e.kind() != LakestreamException.Kind.DATA_LOSS) {
        throw e;
      }
      // Nothing is deleted while a copy in it can matter to a reader or a committer.
      long stored = storage.insist(() -> firstStoredOffset(from), offset -> offset > from);
      if (stored <= from) {
        throw e;
      }
      found.accept(Append.deletedFrom(from));
      return searchAppends(Math.min(stored, until), until, found);
    }
  }

  private long firstStoredOffset(long from) {
    return storage.retrying(() -> find(from)).map(IndexRecord::baseOffset).orElse(from);
  }

  private long searchStored(long from, long until, Consumer<Append> found) {
    long searched = from;
    for (Iterator<IndexRecord> records = records(from, until).iterator(); records.hasNext(); ) {
      IndexRecord record = records.next();
      for (Append append : appendsOf(record, searched)) {
        if (append.baseOffset() >= searched && append.baseOffset() < until) {
          found.accept(append);
        }
      }
      searched = Math.min(record.endOffset(), until);
    }
    return searched;
  }

  private List<Append> appendsOf(IndexRecord record, long from) {
    CompactedExtras compacted = record.compacted();
    if (compacted != null) {
      return compacted.range().files().isEmpty()
          ? List.of(Append.deletedFrom(from))
          : Append.fetchAll(storage.objects(), compacted.range());
    }
    return record.isLate() ? List.of() : List.of(Append.of(record));
  }

  /**
   * Gives a section the log's next offsets. Repeating this with the same floor does no harm, since
   * only the first copy counts. The record returned may be a later copy, or late.
   */
  public IndexRecord append(WalSection section, long floor, long deadlineMillis) {
    byte[] value = section.toIndexValue(floor, deadlineMillis).toBytes();
    Key sequence = IndexKey.sequence(log.logId());
    return IndexRecord.parse(
        log,
        storage.retrying(
            () ->
                storage
                    .metadata()
                    .append(sequence, value, section.recordCount(), section.length())));
  }

  /** Points the index at a compacted range in place of the records it covers. Safe to repeat. */
  public void swap(CompactedExtras replacement) {
    CompactedRange range = replacement.range();
    storage.retrying(() -> overwriteLastRecord(replacement));
    // Only now, so that every offset stays covered at every moment.
    storage
        .metadata()
        .deleteRange(lastKeyEndingAt(range.startOffset()), lastKeyEndingAt(range.endOffset() - 1));
  }

  /**
   * Whether the index points at exactly this range. A write proves that the answer yes is not
   * stale.
   */
  public boolean confirm(CompactedRange range) {
    while (true) {
      IndexRecord record = find(range.endOffset() - 1).orElse(null);
      CompactedExtras compacted = record == null ? null : record.compacted();
      if (record == null || compacted == null || !compacted.range().equals(range)) {
        return false;
      }
      if (storage
          .metadata()
          .putIf(record.key().toKey(), record.value().toBytes(), record.version())
          .isPresent()) {
        return true;
      }
      storage.pause(10);
    }
  }

  /** Removes the records that end at or below the offset, which must not be the log's end. */
  public void deleteBelow(long offset) {
    storage.metadata().deleteRange(lastKeyEndingAt(0), lastKeyEndingAt(offset));
  }

  private long overwriteLastRecord(CompactedExtras replacement) {
    CompactedRange range = replacement.range();
    Optional<IndexRecord> current = find(range.endOffset() - 1);
    long position =
        current.map(IndexRecord::compacted).map(CompactedExtras::journalPosition).orElse(0L);
    if (position >= replacement.journalPosition()) {
      return position;
    }
    byte[] value = replacement.toIndexValue().toBytes();
    return current
        .filter(record -> record.endOffset() == range.endOffset())
        .flatMap(record -> storage.metadata().putIf(record.key().toKey(), value, record.version()))
        .map(written -> replacement.journalPosition())
        .orElseThrow(
            () ->
                UNAVAILABLE.error(
                    "Cannot point the index of %s at its compacted offsets %d to %d: its record there is missing or keeps changing.",
                    log, range.startOffset(), range.endOffset() - 1));
  }

  /** Sorts above every key that ends at or below the offset, and below all others. */
  private Key lastKeyEndingAt(long offset) {
    return new IndexKey(log.logId(), offset, Long.MAX_VALUE).toKey();
  }

  private Optional<IndexRecord> ofThisLog(Optional<MetadataStore.Entry> entry) {
    return entry
        .filter(found -> IndexKey.belongsTo(found.key(), log.logId()))
        .map(found -> IndexRecord.parse(log, found));
  }
}
