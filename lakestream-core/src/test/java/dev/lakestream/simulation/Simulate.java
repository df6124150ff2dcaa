package dev.lakestream.simulation;

import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The command behind {@code e2e-tests/simulate}. */
public final class Simulate {
  private static final String USAGE =
      """
      Usage: e2e-tests/simulate seeds FIRST COUNT [STEP]     runs that many seeds
             e2e-tests/simulate replay SEED                  prints every step of one
             e2e-tests/simulate safeguards COUNT [TEXT...]   removes each safeguard, or those named\
      """;
  private static final int SEEDS_PER_PROGRESS_LINE = 1000;

  private Simulate() {}

  public static void main(String[] arguments) {
    List<String> rest = Stream.of(arguments).skip(1).toList();
    boolean held =
        switch (rest.isEmpty() || !rest.get(0).matches("\\d+") ? "" : arguments[0]) {
          case "seeds" ->
              rest.size() > 1
                  ? runSeeds(rest.stream().mapToLong(Long::parseLong).toArray())
                  : printUsage();
          case "replay" -> replay(Long.parseLong(rest.get(0)));
          case "safeguards" ->
              removeSafeguards(Integer.parseInt(rest.get(0)), rest.subList(1, rest.size()));
          default -> printUsage();
        };
    System.exit(held ? 0 : 1);
  }

  private static boolean printUsage() {
    System.err.println(USAGE);
    return false;
  }

  private static boolean runSeeds(long[] numbers) {
    long step = numbers.length > 2 ? numbers[2] : 1;
    Seeds totals =
        Seeds.run(
            LongStream.range(0, numbers[1]).map(place -> numbers[0] + place * step),
            (soFar, outcome) -> {
              if (outcome.failure() != null) {
                System.out.println(outcome);
              }
              if (soFar.count() % SEEDS_PER_PROGRESS_LINE == 0) {
                System.err.println(soFar);
              }
            });
    System.out.println(totals + ": " + totals.faults());
    return totals.failures().isEmpty();
  }

  private static boolean replay(long seed) {
    Simulation.Outcome outcome = Simulation.run(seed, System.out::println);
    if (outcome.failure() != null) {
      outcome.failure().printStackTrace(System.out);
    }
    System.out.println(outcome);
    return outcome.failure() == null;
  }

  private static boolean removeSafeguards(int seeds, List<String> names) {
    System.out.println(
        "| Safeguard | First seed that fails without it | Invariant |\n|---|--:|---|");
    boolean allNeeded = true;
    for (Safeguard safeguard : Safeguard.all()) {
      if (names.isEmpty() || names.stream().anyMatch(safeguard.name()::contains)) {
        Optional<String> failure = Mutant.findFirstFailure(safeguard, seeds);
        System.out.printf(
            "| %s | %s |%n", safeguard.name(), failure.orElse("none").replaceFirst(" |$", " | "));
        allNeeded &= failure.isPresent();
      }
    }
    return allNeeded;
  }
}
