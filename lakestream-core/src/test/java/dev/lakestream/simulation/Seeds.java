package dev.lakestream.simulation;

import dev.lakestream.simulation.model.Invariant;
import dev.lakestream.simulation.stores.Fault;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;

/** Runs many seeds, and adds up what happened. */
public final class Seeds {
  private final List<Simulation.Outcome> failures = new ArrayList<>();
  private final Map<Fault, Long> faults = new EnumMap<>(Fault.class);
  private long count;
  private long calls;
  private long records;

  private Seeds() {}

  /** Side by side, a seed to each processor. {@code onEach} is given the totals so far. */
  static Seeds run(LongStream seeds, BiConsumer<Seeds, Simulation.Outcome> onEach) {
    Seeds totals = new Seeds();
    seeds.parallel().forEach(seed -> totals.add(Simulation.run(seed, null), onEach));
    return totals;
  }

  /** The first seed that fails, a space, and the invariant. For a class loader of its own. */
  public static Optional<String> findFirstFailure(long[] seeds) {
    for (long seed : seeds) {
      Throwable failure = Simulation.run(seed, null).failure();
      if (failure != null) {
        return Optional.of(
            seed
                + " "
                + (failure instanceof Invariant.Violation known ? known.invariant() : failure));
      }
    }
    return Optional.empty();
  }

  private synchronized void add(
      Simulation.Outcome outcome, BiConsumer<Seeds, Simulation.Outcome> onEach) {
    count++;
    calls += outcome.calls();
    records += outcome.records();
    outcome.faults().forEach((fault, times) -> faults.merge(fault, (long) times, Long::sum));
    if (outcome.failure() != null) {
      failures.add(outcome);
    }
    onEach.accept(this, outcome);
  }

  long count() {
    return count;
  }

  long records() {
    return records;
  }

  Map<Fault, Long> faults() {
    return faults;
  }

  List<Simulation.Outcome> failures() {
    return failures;
  }

  @Override
  public String toString() {
    return "%d seeds, %d violations, %d store calls, %d records, %d faults"
        .formatted(
            count, failures.size(), calls, records, faults.values().stream().reduce(0L, Long::sum));
  }
}
