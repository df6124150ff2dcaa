package dev.lakestream.flink.internal.source.enumerator;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.flink.internal.source.split.EnumeratorState;
import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.flink.internal.source.split.SourceEvents;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the splits and shares them out. Flink tells an enumerator nothing of the runtime mode, so
 * the readers do: in streaming mode they report what they hold and are dealt whole partitions, and
 * in batch mode they ask for one task after another.
 */
public final class PartitionEnumerator implements SplitEnumerator<PartitionSplit, EnumeratorState> {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionEnumerator.class);

  private final SourceSettings settings;
  private final Reading<?, ?> reading;
  private final Supplier<Warehouse> opener;
  private final SplitEnumeratorContext<PartitionSplit> context;
  private final @Nullable EnumeratorState restored;
  private final Dealer dealer;
  private final List<PartitionSplit> undealt = new ArrayList<>();
  private final Deque<List<PartitionSplit>> tasks = new ArrayDeque<>();
  private final Map<Integer, Boolean> catchingUp = new HashMap<>();

  private final Set<Integer> failing = new HashSet<>();
  private @Nullable Warehouse warehouse;
  private @Nullable SplitFinder finder;
  private boolean batch;
  private boolean backlog;
  private boolean limitReached;
  private final AtomicLong unassignedCount = new AtomicLong();

  public PartitionEnumerator(
      SourceSettings settings,
      Reading<?, ?> reading,
      Supplier<Warehouse> opener,
      SplitEnumeratorContext<PartitionSplit> context,
      @Nullable EnumeratorState restored) {
    this.settings = settings;
    this.reading = reading;
    this.opener = opener;
    this.context = context;
    this.restored = restored;
    this.dealer = new Dealer(context, settings.stop() != null, restored != null);
  }

  /**
   * Blocks the coordinator's thread on purpose. Checkpoints queue behind it, so none can complete
   * while "latest" is still a word, to be resolved again, further on, after a restore.
   */
  @Override
  public void start() {
    try {
      warehouse = opener.get();
      start(new SplitFinder(settings, reading, warehouse));
    } catch (LakestreamException e) {
      // No restart makes a missing stream or offset appear.
      throw e.kind() == LakestreamException.Kind.UNAVAILABLE ? e : new SuppressRestartsException(e);
    }
  }

  private void start(SplitFinder opened) {
    if (restored == null) {
      undealt.addAll(opened.claim(opened.findFirst()));
    } else {
      List<PartitionSplit> missing = opened.findMissingFrom(restored.partitions());
      undealt.addAll(restored.unassigned());
      undealt.addAll(opened.claim(missing));
    }
    finder = opened;
    countUnassigned();
    context.metricGroup().setUnassignedSplitsGauge(unassignedCount::get);
    if (settings.discovers()) {
      long interval = Math.max(1, settings.discoveryInterval().toMillis());
      context.callAsync(opened::findNew, this::onDiscovery, interval, interval);
    }
  }

  private void onDiscovery(List<PartitionSplit> found, @Nullable Throwable failure) {
    if (failure instanceof LakestreamException e
        && e.kind() == LakestreamException.Kind.UNAVAILABLE) {
      LOG.warn("Could not look for new partitions of {}; will try again", settings.streams(), e);
    } else if (failure != null) {
      throw Futures.unwrap(failure);
    } else if (!limitReached) {
      undealt.addAll(requireNonNull(finder).claim(found));
      dealer.deal(undealt);
      countUnassigned();
    }
  }

  @Override
  public void addReader(int reader) {
    dealer.onRegistered(reader);
    failing.remove(reader);
    limitReached = false;
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    if (finder == null) {
      // The start failed, and so will the job.
      return;
    }
    if (event instanceof SourceEvents.Holding holding) {
      dealer.onHolding(reader, holding.splits());
      dealer.deal(undealt);
      countUnassigned();
    } else if (event instanceof SourceEvents.CatchingUp status) {
      catchingUp.put(reader, status.behind());
      announceBacklog();
    } else if (event instanceof SourceEvents.Failing) {
      failing.add(reader);
      context.sendEventToSourceReader(reader, new SourceEvents.Silenced());
    } else if (event instanceof SourceEvents.LimitReached) {
      limitReached = true;
    }
  }

  /** The backlog lasts until every reader has been heard from, and none is behind. */
  private void announceBacklog() {
    boolean now =
        catchingUp.containsValue(true)
            || (backlog && catchingUp.size() < context.currentParallelism());
    if (now != backlog && failing.isEmpty()) {
      backlog = now;
      context.setIsProcessingBacklog(now);
    }
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    if (finder == null || !context.registeredReaders().containsKey(reader)) {
      return;
    }
    batch = true;
    if (!undealt.isEmpty()) {
      tasks.addAll(
          new BatchPlan(settings, requireNonNull(warehouse), undealt)
              .tasksFor(context.currentParallelism()));
      undealt.clear();
      countUnassigned();
    }
    List<PartitionSplit> task = tasks.poll();
    if (task == null) {
      context.signalNoMoreSplits(reader);
    } else {
      context.assignSplits(new SplitsAssignment<>(Map.of(reader, task)));
      unassignedCount.addAndGet(-task.size());
    }
  }

  @Override
  public void addSplitsBack(List<PartitionSplit> splits, int reader) {
    if (batch) {
      undealt.addAll(splits);
    } else {
      dealer.takeBack(reader, splits);
    }
    countUnassigned();
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    // Empty state would be taken for a start that found nothing.
    SplitFinder started = requireNonNull(finder, "The source did not start");
    return new EnumeratorState(started.snapshot(), unassigned());
  }

  private List<PartitionSplit> unassigned() {
    List<PartitionSplit> splits = new ArrayList<>(undealt);
    dealer.waiting().forEach(splits::add);
    tasks.forEach(splits::addAll);
    return splits;
  }

  private void countUnassigned() {
    unassignedCount.set(unassigned().size());
  }

  @Override
  public void close() {
    if (warehouse != null) {
      warehouse.close();
    }
  }
}
