package dev.lakestream.internal.verify;

import java.util.Locale;

/** The kinds of finding. Scripts see their names, so those stay as they are. */
public enum Fault {
  FORMAT_MARKER(true, "The two stores do not hold the same warehouse id. Nothing else is checked."),
  UNREADABLE_RECORD(true, "A metadata record cannot be read, or describes no usable stream."),
  FENCED_LOG(true, "A live stream's partition is marked as dropped."),
  INDEX_GAP(true, "No readable index record covers some offsets."),
  INDEX_MISMATCH(true, "Index records overlap, or are not what the journal says they are."),
  BROKEN_JOURNAL(
      true, "A journal entry that is needed is lost, or the journal is older than the index."),
  MISSING_OBJECT(true, "A WAL object or Parquet file is gone."),
  WRONG_SIZE(true, "A Parquet file has the wrong size, or a WAL object ends before its section."),
  CORRUPT_OBJECT(
      true, "A checksum, a record count or a file's offsets are wrong. Not in a quick check."),
  BROKEN_TRANSACTION(
      true, "A manifest, record or object that a transaction's commit needs is lost."),
  FOREIGN_COMMIT(true, "An outsider has changed a table."),
  TABLE_MISMATCH(true, "A table lacks a file, has an extra one, or is ahead of the journal."),
  UNREADABLE_TABLE(true, "A table's own metadata is lost, or another table has its name."),
  TRIM_BEYOND_END(true, "A trim mark lies beyond the end, so new records would be hidden."),
  CURSOR_BEYOND_END(true, "A cursor lies beyond the end, so its reader would miss records."),
  WAL_HEADER(false, "A WAL object's header does not fit it. Readers do not need the header."),
  MISSING_TABLE(false, "A table does not exist. The job makes it again."),
  UNFINISHED_COMMIT(false, "A commit was decided ten minutes ago, and is not all visible."),
  OPEN_TRANSACTION(false, "A transaction has been open or prepared for an hour."),
  ABANDONED_TRANSACTION(false, "A write lost its lease, or its job's decision, ten minutes ago."),
  UNDECIDED_PLEDGE(false, "A batch job offered a transaction 70 minutes ago, and never decided.");

  private final boolean isDamage;
  private final String description;

  Fault(boolean isDamage, String description) {
    this.isDamage = isDamage;
    this.description = description;
  }

  /** Otherwise it is a warning: nothing is lost or wrong, but something waits. */
  public boolean isDamage() {
    return isDamage;
  }

  public String severity() {
    return isDamage ? "damage" : "warning";
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public String description() {
    return description;
  }
}
