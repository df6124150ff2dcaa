package dev.lakestream.flink.internal.table.sink;

import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** The changes that an upsert table takes. */
final class Upserts {
  /** Deletes must be whole rows: their metadata columns may name the stream. */
  static final ChangelogMode MODE = ChangelogMode.upsert(false);

  private Upserts() {}

  /** Whether the row becomes a tombstone. */
  static boolean deletes(RowData row) {
    return row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE;
  }
}
