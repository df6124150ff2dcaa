package dev.lakestream.materialize.internal.files;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Chooses the files to rewrite together: small ones, and those with many deleted rows. Small files
 * wait for enough of their own size, so that a row is rewritten only a few times.
 */
final class RewritePlan {
  private static final int FILES_PER_TIER = 8;
  private static final long SMALLEST_TIER_BYTES = 256 << 10;
  private static final int MOST_INPUTS = 16;

  /** A file is rewritten once one in so many of its rows is deleted. */
  private static final int ROWS_PER_TOLERATED_DELETE = 5;

  private RewritePlan() {}

  /** With {@code quiet}, it leaves no deleted row, and merges whatever is small. */
  static List<List<TableFile>> of(List<TableFile> files, long targetBytes, boolean quiet) {
    Map<List<Object>, List<TableFile>> alike = new LinkedHashMap<>();
    List<List<TableFile>> groups = new ArrayList<>();
    for (TableFile file : files) {
      if (liveBytes(file) < targetBytes / 2) {
        alike
            .computeIfAbsent(
                List.of(file.partition(), quiet ? 0 : tier(file)), unused -> new ArrayList<>())
            .add(file);
      } else if (needsFolding(file, quiet)) {
        groups.add(List.of(file));
      }
    }
    for (List<TableFile> small : alike.values()) {
      boolean merges = quiet || small.size() >= FILES_PER_TIER;
      for (List<TableFile> group :
          pack(
              merges ? small : small.stream().filter(file -> needsFolding(file, false)).toList(),
              targetBytes)) {
        if (group.size() > 1 || needsFolding(group.get(0), quiet)) {
          groups.add(group);
        }
      }
    }
    return groups;
  }

  private static boolean needsFolding(TableFile file, boolean quiet) {
    return quiet
        ? file.deletedRows() > 0
        : file.deletedRows() * ROWS_PER_TOLERATED_DELETE >= file.object().rowCount();
  }

  private static List<List<TableFile>> pack(List<TableFile> files, long targetBytes) {
    List<List<TableFile>> groups = new ArrayList<>();
    long bytes = 0;
    for (TableFile file :
        files.stream().sorted(Comparator.comparingLong(RewritePlan::liveBytes)).toList()) {
      if (groups.isEmpty()
          || groups.get(groups.size() - 1).size() == MOST_INPUTS
          || bytes + liveBytes(file) > targetBytes) {
        groups.add(new ArrayList<>());
        bytes = 0;
      }
      groups.get(groups.size() - 1).add(file);
      bytes += liveBytes(file);
    }
    return groups;
  }

  private static int tier(TableFile file) {
    int tier = 0;
    for (long bytes = SMALLEST_TIER_BYTES; bytes < liveBytes(file); bytes *= FILES_PER_TIER) {
      tier++;
    }
    return tier;
  }

  private static long liveBytes(TableFile file) {
    return (long) ((double) file.object().size() * file.liveRows() / file.object().rowCount());
  }
}
