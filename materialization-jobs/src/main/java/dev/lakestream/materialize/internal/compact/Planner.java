package dev.lakestream.materialize.internal.compact;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.CompactionPlanner;
import dev.lakestream.internal.compact.LastErrors.Step;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.materialize.internal.run.Attempts;
import dev.lakestream.materialize.internal.run.Chore;
import dev.lakestream.materialize.internal.run.Chores;
import dev.lakestream.materialize.internal.run.Scope;
import dev.lakestream.materialize.internal.run.StreamListing;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Finds the job's streams, and has each planned on its own. It hands out no offsets twice, so it
 * must be replaced once a task or a result may be lost. Only {@link #onEnded} is safe from any
 * thread.
 */
public final class Planner {

  private final Scope scope;
  private final Chores chores;
  private final Consumer<TaskSplit> handOut;
  private final StreamListing listing;
  private final Map<StreamRef, Planned> streams = new ConcurrentHashMap<>();

  private final class Planned {
    final StreamPlan plan;
    final Chore chore;
    long pauseMillis;
    long plannedMillis;

    Planned(Warehouse warehouse, StreamRef stream) {
      plan =
          new StreamPlan(
              warehouse.storage(), stream, chores.report(warehouse, stream, Step.TASK), handOut);
      chore = chores.create(warehouse, stream, Step.PLAN, plan::plan, () -> {});
    }
  }

  /** {@code handOut} is called from many threads. */
  Planner(Scope scope, Chores chores, Consumer<TaskSplit> handOut) {
    this.scope = scope;
    this.chores = chores;
    this.handOut = handOut;
    this.listing = new StreamListing(scope);
  }

  /** Starts the plans that are due, and waits for none. */
  void planDue(Warehouse warehouse) {
    listing.poll(warehouse).ifPresent(found -> track(warehouse, found));
    long now = warehouse.storage().now();
    for (Planned stream : streams.values()) {
      if (now - stream.plannedMillis >= stream.pauseMillis) {
        stream.plannedMillis = now;
        stream.chore.request();
      }
    }
  }

  private void track(Warehouse warehouse, List<StreamDescriptor> found) {
    streams
        .keySet()
        .retainAll(found.stream().map(StreamDescriptor::ref).collect(Collectors.toSet()));
    for (StreamDescriptor stream : found) {
      streams.computeIfAbsent(stream.ref(), ref -> new Planned(warehouse, ref)).pauseMillis =
          StreamListing.pauseMillis(stream);
    }
  }

  /** Plans, once, all that the streams hold. The committer makes up for any that fail. */
  CompletableFuture<Void> planAll(Warehouse warehouse) {
    return CompletableFuture.allOf(
        scope.find(warehouse).stream()
            .map(
                stream ->
                    CompletableFuture.runAsync(
                        () ->
                            Attempts.run(
                                    warehouse, stream.ref(), current -> planAll(warehouse, current))
                                .ifPresent(failure -> Attempts.warn(stream.ref(), failure)),
                        chores.executor(Step.PLAN)))
            .toArray(CompletableFuture[]::new));
  }

  private void planAll(Warehouse warehouse, StreamDescriptor stream) {
    warehouse.transactions().finishAbandoned(stream.ref());
    new CompactionPlanner(warehouse.storage())
        .planAll(stream)
        .forEach(task -> handOut.accept(TaskSplit.of(task)));
  }

  void onEnded(TaskSplit.Ended end) {
    Planned stream = streams.get(end.stream());
    if (stream != null) {
      stream.plan.onEnded(end);
    }
  }
}
