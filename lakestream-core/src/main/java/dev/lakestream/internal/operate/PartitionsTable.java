package dev.lakestream.internal.operate;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Iterator;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Sums up each partition's index. */
final class PartitionsTable {
  static final SystemTable TABLE =
      SystemTable.of(
          "partitions",
          "One row for each partition.",
          true,
          new Layout<Totals>()
              .partition(row -> row.walk.index().log().partition())
              .number(
                  "first_offset",
                  "The first offset that has not been trimmed.",
                  row -> row.walk.firstOffset())
              .number(
                  "compacted_offset",
                  "Offsets below this are in Parquet, and the others in the WAL.",
                  row -> row.compactedOffset)
              .number(
                  "end_offset",
                  "The offset that the next record will get.",
                  row -> row.walk.endOffset())
              .number(
                  "wal_sections",
                  "How many WAL objects hold records that wait for compaction.",
                  row -> row.walSections)
              .number("wal_bytes", "The size of those records, as stored.", row -> row.walBytes)
              .number(
                  "parquet_files",
                  "The compacted files, those of dead letters included. NULL in an attached warehouse.",
                  row -> row.sum(Compacted::files))
              .number(
                  "parquet_bytes",
                  "The size of those files. NULL in an attached warehouse.",
                  row -> row.sum(Compacted::bytes))
              .number(
                  "dead_letters",
                  "The compacted records that did not fit the columns. NULL in an attached warehouse.",
                  row -> row.sum(Compacted::deadLetters))
              .time(
                  "oldest_wal_time",
                  "When the oldest record that waits for compaction was appended. NULL if none waits.",
                  row -> row.oldestWalMillis)
              .time(
                  "last_append_time",
                  "When the newest record was appended. NULL if there is none.",
                  row -> row.lastAppendMillis),
          PartitionsTable::rows);

  private PartitionsTable() {}

  private static Iterator<Totals> rows(Warehouse warehouse, StreamDescriptor stream) {
    Storage storage = warehouse.storage();
    return storage
        .inParallel(
            stream.logs(),
            log -> {
              Totals totals =
                  new Totals(IndexWalk.begin(storage, stream, log), stream.isAttached());
              totals.walk.records().forEachRemaining(totals::add);
              return totals;
            })
        .iterator();
  }

  private record Compacted(long files, long bytes, long deadLetters) {}

  private static final class Totals {
    final IndexWalk walk;
    final boolean attached;
    final NavigableMap<Long, Compacted> byStartOffset = new TreeMap<>();
    long compactedOffset;
    long walSections;
    long walBytes;
    @Nullable Long oldestWalMillis;
    @Nullable Long lastAppendMillis;

    Totals(IndexWalk walk, boolean attached) {
      this.walk = walk;
      this.attached = attached;
      this.compactedOffset = walk.from();
    }

    void add(IndexRecord record) {
      lastAppendMillis = record.createdMillis();
      if (record.isWal()) {
        if (walSections++ == 0) {
          oldestWalMillis = record.createdMillis();
        }
        walBytes += record.value().payloadBytes();
        return;
      }
      // Any WAL records before this one are those that it replaces, and are about to be removed.
      walSections = 0;
      walBytes = 0;
      oldestWalMillis = null;
      compactedOffset = record.endOffset();
      CompactedExtras compacted = record.compacted();
      if (compacted != null) {
        CompactedRange range = compacted.range();
        // Likewise the ranges that a merged one covers.
        byStartOffset.tailMap(range.startOffset()).clear();
        byStartOffset.put(
            range.startOffset(),
            new Compacted(range.files().size(), range.storedBytes(), range.deadLetterCount()));
      }
    }

    /** Ursa's index does not describe its files. */
    @Nullable Long sum(ToLongFunction<Compacted> amount) {
      return attached ? null : byStartOffset.values().stream().mapToLong(amount).sum();
    }
  }
}
