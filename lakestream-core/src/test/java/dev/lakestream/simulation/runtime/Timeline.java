package dev.lakestream.simulation.runtime;

import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;

/**
 * The moments at which all actors wake, from seconds to days apart. They so race with each other in
 * each round, while deadlines and grace periods pass between rounds.
 */
public final class Timeline {
  private static final long MINUTE = 60_000;
  private static final long[] GAPS = {
    2_000, 2 * MINUTE, 6 * MINUTE, 11 * MINUTE, 20 * MINUTE, 70 * MINUTE, 3 * 24 * 60 * MINUTE
  };

  private final NavigableSet<Long> rounds = new TreeSet<>();

  /** With {@code haste}, several rounds fit into one deadline. */
  public Timeline(long startMillis, int count, boolean haste, Random random) {
    int shortest = haste ? 0 : random.nextInt(5);
    int longest = haste ? 2 : GAPS.length;
    for (long at = startMillis + MINUTE; rounds.size() < count; ) {
      rounds.add(at);
      at += GAPS[random.nextInt(8) == 0 ? 0 : random.nextInt(shortest, longest)];
    }
  }

  public List<Long> rounds() {
    return List.copyOf(rounds);
  }

  /** When the nth round after that time begins, or else when faults stop. */
  public long after(long millis, int nth) {
    return rounds.tailSet(millis, false).stream().skip(nth - 1L).findFirst().orElse(calmMillis());
  }

  /** When faults stop. */
  public long calmMillis() {
    return rounds.last() + MINUTE;
  }

  /** When faults begin. */
  public long firstMillis() {
    return rounds.first();
  }
}
