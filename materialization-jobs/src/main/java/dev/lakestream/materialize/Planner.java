package dev.lakestream.materialize;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.CompactionPlanner;
import dev.lakestream.internal.compact.CompactionTask;
import dev.lakestream.internal.warehouse.Warehouse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the job's streams, keeps each in good order, and plans its tasks. It never plans the same
 * offsets twice, so it must be replaced once a task or a result may be lost. For one thread.
 */
final class Planner {
  private static final Logger LOG = LoggerFactory.getLogger(Planner.class);
  private static final long UPKEEP_MILLIS = Duration.ofMinutes(1).toMillis();
  private static final long LONGEST_PLAN_PAUSE_MILLIS = Duration.ofSeconds(10).toMillis();
  private static final int PLANS_PER_FRESHNESS = 8;

  private final Scope scope;
  private final Map<StreamRef, StreamPlan> plans = new HashMap<>();
  private Backoff listing = Backoff.NONE;

  Planner(Scope scope) {
    this.scope = scope;
  }

  /** The tasks that have become due since the last call. */
  List<CompactionTask> plan(Warehouse warehouse) {
    List<CompactionTask> tasks = new ArrayList<>();
    for (StreamDescriptor stream : findStreams(warehouse)) {
      if (!Worker.isCancelled()) {
        plans
            .computeIfAbsent(stream.ref(), ref -> new StreamPlan(warehouse))
            .planIfDue(stream, tasks);
      }
    }
    return tasks;
  }

  private List<StreamDescriptor> findStreams(Warehouse warehouse) {
    if (!listing.isOver(warehouse.storage().now())) {
      return List.of();
    }
    try {
      List<StreamDescriptor> streams = scope.find(warehouse);
      plans
          .keySet()
          .retainAll(streams.stream().map(StreamDescriptor::ref).collect(Collectors.toSet()));
      listing = Backoff.NONE;
      return streams;
    } catch (LakestreamException e) {
      if (scope instanceof Scope.Backlog || Worker.isCancelled()) {
        throw e;
      }
      LOG.warn("Will retry listing the streams. {}", e.getMessage(), e);
      listing = listing.afterFailure(warehouse.storage().now());
      return List.of();
    }
  }

  private final class StreamPlan {
    private final Warehouse warehouse;
    private final CompactionPlanner planner;
    private Backoff backoff = Backoff.NONE;
    private long plannedMillis;
    private long upkeptMillis;

    StreamPlan(Warehouse warehouse) {
      this.warehouse = warehouse;
      this.planner = new CompactionPlanner(warehouse.storage());
    }

    void planIfDue(StreamDescriptor stream, List<CompactionTask> tasks) {
      long now = warehouse.storage().now();
      long pause = stream.option(StreamOptions.FRESHNESS).toMillis() / PLANS_PER_FRESHNESS;
      if (backoff.isOver(now)
          && now - plannedMillis >= Math.min(pause, LONGEST_PLAN_PAUSE_MILLIS)) {
        plannedMillis = now;
        backoff =
            Attempts.runOrWarn(warehouse, stream.ref(), current -> tasks.addAll(plan(current, now)))
                ? Backoff.NONE
                : backoff.afterFailure(warehouse.storage().now());
      }
    }

    private List<CompactionTask> plan(StreamDescriptor stream, long now) {
      if (now - upkeptMillis >= UPKEEP_MILLIS) {
        warehouse.transactions().finishAbandoned(stream.ref());
        warehouse.materializer().catchUp(stream);
        upkeptMillis = now;
      }
      return scope instanceof Scope.Backlog ? planner.planAll(stream) : planner.planDue(stream);
    }
  }
}
