package dev.lakestream.simulation.actors;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.simulation.model.Invariant;
import dev.lakestream.simulation.model.Judge;
import dev.lakestream.simulation.model.Ledger;
import dev.lakestream.simulation.runtime.Scheduler;
import dev.lakestream.simulation.runtime.Timeline;
import dev.lakestream.simulation.stores.Trace;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * What all actors share.
 *
 * @param abortedWriters those whose transactions an operator has tried to abort
 */
public record Stage(
    Scheduler scheduler,
    Timeline timeline,
    Random random,
    Trace trace,
    Judge judge,
    Ledger ledger,
    List<StreamId> names,
    Set<UUID> abortedWriters) {
  // So many old answers in a row pass for the truth. The call may then fail, but nothing worse.
  private static final int STALE_RUN_THAT_MISLEADS = 6;

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  public boolean isCalm() {
    return scheduler.now() >= timeline.calmMillis();
  }

  /** Sleeps until the next round. False if faults stop first. */
  public boolean awaitRound() {
    long next = timeline.after(scheduler.now(), 1);
    if (next >= timeline.calmMillis()) {
      return false;
    }
    scheduler.sleep(next - scheduler.now() + random.nextInt(1_000));
    return true;
  }

  /** Runs a step that uses these streams. False if it failed, as it may only with good reason. */
  public boolean attempt(Client client, Supplier<List<StreamRef>> streams, Runnable step) {
    try {
      step.run();
      return true;
    } catch (RuntimeException e) {
      onFailure(client, streams.get(), e);
      return false;
    }
  }

  void onFailure(Client client, List<StreamRef> streams, RuntimeException failure) {
    client.node().checkAlive();
    trace.event(client.node(), failure.toString());
    if (!(failure instanceof LakestreamException ours)) {
      throw judge.fail(Invariant.NO_FALSE_ALARM, failure);
    }
    boolean isExcused =
        ours.kind() == LakestreamException.Kind.UNAVAILABLE
            || streams.stream().anyMatch(stream -> ledger.of(stream).isDropped())
            || client.longestStaleRun().getAsInt() >= STALE_RUN_THAT_MISLEADS;
    if (!isExcused) {
      throw judge.fail(Invariant.NO_FALSE_ALARM, failure);
    }
  }
}
