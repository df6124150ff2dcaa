package dev.lakestream.e2e.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** How long each round of faults took to recover from. */
final class Recoveries {
  private final List<Recovery> all = new ArrayList<>();

  /** From the end of the round's last fault, for the slowest stream that the round hindered. */
  record Recovery(List<Kind> kinds, long streamMillis, long tableMillis) {}

  void add(Recovery recovery) {
    all.add(recovery);
  }

  int faults() {
    return all.stream().mapToInt(recovery -> recovery.kinds.size()).sum();
  }

  /** A kind's times are of its faults that were alone. Those of overlapping faults have one row. */
  List<String> table() {
    List<String> lines = new ArrayList<>();
    lines.add("| Fault | Times | Alone | Stream, median s | worst | Table, median s | worst |");
    lines.add("|---|--:|--:|--:|--:|--:|--:|");
    for (Kind kind : Kind.values()) {
      List<Recovery> with = all.stream().filter(round -> round.kinds.contains(kind)).toList();
      List<Recovery> alone = with.stream().filter(round -> round.kinds.size() == 1).toList();
      if (!with.isEmpty()) {
        lines.add(row(kind + " | " + with.size() + " | " + alone.size(), alone));
      }
    }
    List<Recovery> several = all.stream().filter(round -> round.kinds.size() > 1).toList();
    lines.add(row("several of those at once | " + several.size() + " | ", several));
    return lines;
  }

  static String seconds(double millis) {
    return String.format(Locale.ROOT, "%.1f", millis / 1000);
  }

  private static String row(String head, List<Recovery> rounds) {
    return "| %s | %s | %s |"
        .formatted(
            head,
            medianAndWorst(rounds, Recovery::streamMillis),
            medianAndWorst(rounds, Recovery::tableMillis));
  }

  private static String medianAndWorst(List<Recovery> rounds, ToLongFunction<Recovery> time) {
    long[] sorted = rounds.stream().mapToLong(time).sorted().toArray();
    int count = sorted.length;
    return count == 0
        ? " | "
        : seconds((sorted[(count - 1) / 2] + sorted[count / 2]) / 2.0)
            + " | "
            + seconds((double) sorted[count - 1]);
  }
}
