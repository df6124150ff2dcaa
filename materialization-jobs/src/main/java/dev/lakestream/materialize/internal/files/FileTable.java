package dev.lakestream.materialize.internal.files;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.materialize.internal.copy.TableLayout;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table format's part of a copy. It works on the version that it read, or last committed, and a
 * commit fails if anybody else has committed since.
 */
public interface FileTable {
  /** As the SPI has it. */
  Optional<String> bookmark();

  /**
   * Takes effect by the next commit at the latest. Returns the columns as the files must name them.
   */
  List<Column> define(TableLayout layout);

  /** The key of the folder that all its objects are under. It must be defined. */
  String folder();

  /** {@code values} are those of Iceberg's transforms. */
  Object partitionOf(List<@Nullable Object> values);

  /**
   * The live files that the job wrote, and whose deleted rows it knows.
   *
   * @param needsAll whether to fail if the table has any others
   */
  List<TableFile> files(boolean needsAll);

  /** Whether it can mark rows as deleted. If not, their files must be rewritten. */
  boolean marksDeletes();

  /** Of a file that {@link #files} gave. Safe from the storage's threads. */
  BitSet deletedRows(TableFile file);

  void commit(FileCommit commit);

  /**
   * Forgets the snapshots that were replaced before that time, or are not among the most recent.
   */
  void expire(long beforeMillis, int mostKept);

  /** The keys of all that any snapshot needs. */
  Set<String> namedObjects();
}
