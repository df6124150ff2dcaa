package dev.lakestream.e2e.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Draws a run's faults from its seed. */
final class Schedule {
  private Schedule() {}

  /** The seed decides its victim and its length. */
  record Fault(Kind kind, long seed) {}

  /**
   * Rounds of faults that happen together. Every kind occurs before any occurs twice. Unless {@code
   * overlap} is 1, each is alone the first time, so that it has a time to recover of its own.
   */
  static List<List<Fault>> draw(List<Kind> kinds, int faults, double overlap, long seed) {
    Random random = new Random(seed);
    List<Kind> left = deal(kinds, faults, random);
    Set<Kind> mayOverlap = overlap == 1 ? EnumSet.allOf(Kind.class) : EnumSet.noneOf(Kind.class);
    List<List<Fault>> rounds = new ArrayList<>();
    while (!left.isEmpty()) {
      List<Kind> round = new ArrayList<>(List.of(left.remove(0)));
      boolean isAlone = mayOverlap.add(round.get(0));
      while (!isAlone && random.nextDouble() < overlap) {
        List<Kind> fitting =
            left.stream()
                .filter(
                    kind -> mayOverlap.contains(kind) && round.stream().allMatch(kind::canOverlap))
                .toList();
        if (fitting.isEmpty()) {
          break;
        }
        round.add(left.remove(left.indexOf(fitting.get(0))));
      }
      rounds.add(round.stream().map(kind -> new Fault(kind, random.nextLong())).toList());
    }
    return rounds;
  }

  /** From shuffled decks, not by independent draws, so that no seed leaves a kind out. */
  private static List<Kind> deal(List<Kind> kinds, int faults, Random random) {
    List<Kind> dealt = new ArrayList<>();
    for (int deck = 0; dealt.size() < faults; deck++) {
      List<Kind> cards = new ArrayList<>();
      for (Kind kind : kinds) {
        // The deck after the first lacks what that one had.
        int copies = deck == 0 ? 1 : deck == 1 ? kind.weight - 1 : kind.weight;
        cards.addAll(Collections.nCopies(copies, kind));
      }
      Collections.shuffle(cards, random);
      dealt.addAll(cards);
    }
    return new ArrayList<>(dealt.subList(0, faults));
  }
}
