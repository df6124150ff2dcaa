package dev.lakestream.internal.operate;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Iterator;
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
                  row -> row.ifOwned(row.parquetFiles))
              .number(
                  "parquet_bytes",
                  "The size of those files. NULL in an attached warehouse.",
                  row -> row.ifOwned(row.parquetBytes))
              .number(
                  "dead_letters",
                  "The compacted records that did not fit the columns. NULL in an attached warehouse.",
                  row -> row.ifOwned(row.deadLetters))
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

  private static final class Totals {
    final IndexWalk walk;
    final boolean attached;
    long compactedOffset;
    long walSections;
    long walBytes;
    long parquetFiles;
    long parquetBytes;
    long deadLetters;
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
        for (ParquetObject file : compacted.range().files()) {
          parquetFiles++;
          parquetBytes += file.size();
        }
        deadLetters += compacted.range().deadLetterCount();
      }
    }

    /** Ursa's index does not describe its files. */
    @Nullable Long ifOwned(long value) {
      return attached ? null : value;
    }
  }
}
