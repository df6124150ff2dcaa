package dev.lakestream.internal.verify;

import java.util.List;
import java.util.function.BooleanSupplier;

/** Runs the checks of one stream, whose findings do not count once it has been dropped. */
record StreamChecks(Looks looks, BooleanSupplier isDropped) {
  void run(Looks.Check check) {
    looks.run(whileLive(check));
  }

  void runInParallel(List<Looks.Check> checks) {
    looks.runInParallel(checks.stream().map(this::whileLive).toList());
  }

  private Looks.Check whileLive(Looks.Check check) {
    return () -> {
      List<Finding> findings = check.get();
      return findings.isEmpty() || isDropped.getAsBoolean() ? List.of() : findings;
    };
  }
}
