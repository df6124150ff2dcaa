package dev.lakestream.simulation.model;

import dev.lakestream.simulation.runtime.Killed;
import dev.lakestream.simulation.runtime.Scheduler;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Ends the run at the first broken invariant. */
public record Judge(Scheduler scheduler) {
  public void require(boolean holds, Invariant invariant, Object... detail) {
    if (!holds) {
      String text = Stream.of(detail).map(String::valueOf).collect(Collectors.joining(" "));
      throw scheduler.fail(new Invariant.Violation(invariant, text, null));
    }
  }

  public Killed fail(Invariant invariant, Throwable cause) {
    return scheduler.fail(new Invariant.Violation(invariant, cause.toString(), cause));
  }
}
