package dev.lakestream.materialize.internal.files;

import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * One change of a table.
 *
 * @param deletes for each file, old or added, that gains deleted rows: all of them, by position
 * @param changesRows false if the table holds the same rows before and after
 */
public record FileCommit(
    List<TableFile> added,
    List<TableFile> removed,
    Map<TableFile, BitSet> deletes,
    boolean changesRows,
    String bookmark) {
  static FileCommit ofNothing(String bookmark) {
    return new FileCommit(List.of(), List.of(), Map.of(), true, bookmark);
  }
}
