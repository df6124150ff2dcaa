package dev.lakestream.internal.table;

import dev.lakestream.internal.parquet.ParquetObject;
import java.util.List;

/**
 * One commit to a table.
 *
 * @param position the journal position that the table has afterwards
 */
public record FileChange(
    Kind kind, long position, List<ParquetObject> added, List<ParquetObject> removed) {

  /** What the change means to the table's readers. */
  public enum Kind {
    /** New rows. With no file, only the position moves. */
    APPEND,
    /** The same rows in other files. */
    REWRITE,
    /** Fewer rows. After a foreign commit, some of the files may be gone already. */
    DELETE,
    /** The added files become the whole table, and no foreign commit is left to report. */
    REPLACE_ALL
  }
}
