package dev.lakestream.internal.operate;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.StagedWork;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The exactly-once transactions that are not in the stream, or not yet. */
final class StagingTable {
  /** A transaction, and how long it has been as it is. */
  record Staged(StagedWork.Transaction transaction, long ageMillis) {
    String state() {
      return transaction.phase().name().toLowerCase(Locale.ROOT);
    }
  }

  static final SystemTable TABLE =
      SystemTable.of(
          "staging",
          "One row for each exactly-once transaction that is unfinished or was given up.",
          false,
          new Layout<Staged>()
              .text("transaction_id", "The transaction's name.", row -> row.transaction().id())
              .text(
                  "state", "`open`, `prepared`, `pledged`, `decided` or `aborted`.", Staged::state)
              .text(
                  "writer_id",
                  "The same for a writer and for those that are restored from its state.",
                  row -> row.transaction().writer().toString())
              .time(
                  "change_time",
                  "When it was opened, or last pledged, decided or aborted.",
                  row -> row.transaction().changedMillis())
              .number("age_seconds", "The time since then.", row -> row.ageMillis() / 1000)
              .number(
                  "record_count",
                  "Its records. NULL while it is open, and once it is aborted.",
                  row -> row.transaction().records())
              .number(
                  "size_bytes",
                  "The size of the objects that it has uploaded. NULL once it is aborted.",
                  row -> row.transaction().bytes()),
          (warehouse, stream) -> list(warehouse, stream).iterator());

  private StagingTable() {}

  /** Oldest first. */
  static List<Staged> list(Warehouse warehouse, StreamDescriptor stream) {
    Storage storage = warehouse.storage();
    long now = storage.now();
    return new StagedWork(storage, stream.ref())
        .list().stream()
            .sorted(Comparator.comparingLong(StagedWork.Transaction::changedMillis))
            .map(found -> new Staged(found, Math.max(0, now - found.changedMillis())))
            .toList();
  }
}
