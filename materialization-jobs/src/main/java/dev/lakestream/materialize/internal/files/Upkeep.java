package dev.lakestream.materialize.internal.files;

import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Deletes a table's expired rows, merges its small files, and folds its deletes away. */
record Upkeep(FileTable table, CopyFolder folder, Rewriter rewriter) {
  private static final int MOST_FILES_IN_A_COMMIT = 500;
  private static final long MOST_BYTES_IN_A_COMMIT = 1L << 30;
  private static final int FILES_SCANNED_AT_ONCE = 8;

  /** What the scan finds in each file in which it finds any row. */
  static Map<TableFile, BitSet> scan(
      Storage storage, List<TableFile> files, Function<TableFile, BitSet> find) {
    Map<TableFile, BitSet> found = new LinkedHashMap<>();
    for (int from = 0; from < files.size(); from += FILES_SCANNED_AT_ONCE) {
      List<TableFile> some =
          files.subList(from, Math.min(files.size(), from + FILES_SCANNED_AT_ONCE));
      Iterator<BitSet> rows = storage.inParallel(some, find).iterator();
      some.forEach(file -> found.put(file, rows.next()));
    }
    found.values().removeIf(BitSet::isEmpty);
    return found;
  }

  void deleteRowsBefore(long millis) {
    Map<TableFile, BitSet> expired =
        scan(folder.storage(), table.files(false), file -> rowsBefore(file, millis * 1000));
    rewrite(expired.keySet().stream().map(List::of).toList(), expired);
  }

  void rewriteFiles(boolean quiet) {
    // A group has only so many inputs, so a quiet table may need several rounds.
    for (int files = Integer.MAX_VALUE; ; ) {
      List<TableFile> live = table.files(false);
      if (live.size() >= files
          || rewrite(RewritePlan.of(live, rewriter.targetBytes(), quiet), Map.of()) == 0) {
        return;
      }
      files = live.size();
    }
  }

  private BitSet rowsBefore(TableFile file, long micros) {
    BitSet expired = new BitSet();
    Filter old = Filter.compare(StreamColumns.TIMESTAMP, Filter.Op.LT, micros);
    if (ParquetFooters.mayMatch(
        ParquetFooters.read(folder.storage().objects(), file.object()), old)) {
      try (ParquetVectorReader reader = folder.read(file, List.of(StreamColumns.TIMESTAMP))) {
        int position = 0;
        for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
          for (int row = 0; row < rows.size(); row++) {
            expired.set(position++, ((LongVector) rows.field(0)).get(row) < micros);
          }
        }
      }
    }
    return expired;
  }

  /** Returns how many groups there were. */
  private int rewrite(List<List<TableFile>> groups, Map<TableFile, BitSet> expired) {
    for (Iterator<List<TableFile>> rest = groups.iterator(); rest.hasNext(); ) {
      List<TableFile> added = new ArrayList<>();
      List<TableFile> removed = new ArrayList<>();
      for (long bytes = 0;
          rest.hasNext()
              && bytes < MOST_BYTES_IN_A_COMMIT
              && removed.size() < MOST_FILES_IN_A_COMMIT; ) {
        List<Rewriter.Input> inputs = new ArrayList<>();
        for (TableFile file : rest.next()) {
          BitSet dead = table.deletedRows(file);
          dead.or(expired.getOrDefault(file, dead));
          inputs.add(new Rewriter.Input(file, dead));
          removed.add(file);
          bytes += file.object().size();
        }
        added.addAll(rewriter.rewrite(inputs));
      }
      folder.keepFiles();
      table.commit(
          new FileCommit(
              added, removed, Map.of(), !expired.isEmpty(), table.bookmark().orElseThrow()));
    }
    return groups.size();
  }
}
