package dev.lakestream.internal.read.scan;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a scanner's slices takes the next step, and when each looks at its index. Looks
 * run side by side, so that many slices wait for a slow store no longer than one does.
 */
final class ScanSchedule<B> {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
  private static final int PLANNED_SEGMENTS = 16_384;
  private static final int LEAST_PAGE = 8;
  private static final int LARGEST_PAGE = 512;

  private final Storage storage;
  private final Prefetcher prefetcher;
  private final AppendSignals signals;
  private final Map<String, SliceScan<B>> scans = new LinkedHashMap<>();

  // Each scan is in exactly one of these, except while it takes a step.
  private final NavigableSet<SliceScan<B>> ready =
      new TreeSet<>(Comparator.comparing(scan -> requireNonNull(scan.head()), Segment.BY_AGE));
  private final Set<SliceScan<B>> behind = new LinkedHashSet<>();
  private final Set<SliceScan<B>> caughtUp = new LinkedHashSet<>();
  private final Set<SliceScan<B>> paused = new HashSet<>();
  private final Deque<SliceScan<B>> finished = new ArrayDeque<>();

  private final List<Sweep<B>> sweeps = new ArrayList<>();
  private long nextSweepMillis;

  /** Looks whose results are taken together, so that the sections of an object share a request. */
  private record Sweep<B>(List<SliceScan<B>> scans, CompletableFuture<?> done) {}

  ScanSchedule(Storage storage, Prefetcher prefetcher) {
    this.storage = storage;
    this.prefetcher = prefetcher;
    this.signals = new AppendSignals(storage);
  }

  Collection<SliceScan<B>> scans() {
    return scans.values();
  }

  void add(SliceScan<B> scan) {
    if (scans.putIfAbsent(scan.id, scan) != null) {
      throw new IllegalArgumentException("A slice named '" + scan.id + "' is being read already");
    }
    behind.add(scan);
  }

  void remove(String id) {
    SliceScan<B> scan = scans.remove(id);
    if (scan != null) {
      unschedule(scan);
      scan.release();
      signals.forget(id);
    }
  }

  void pause(String id) {
    SliceScan<B> scan = scans.get(id);
    if (scan != null) {
      unschedule(scan);
      scan.releaseAhead();
      paused.add(scan);
    }
  }

  void resume(String id) {
    SliceScan<B> scan = scans.get(id);
    if (scan != null && paused.remove(scan)) {
      schedule(scan);
    }
  }

  /** Safe from any thread. */
  void wakeUp() {
    signals.wake();
  }

  /** The scan to take a step now. Null only once a new look at every log has found nothing. */
  @Nullable SliceScan<B> poll() {
    // What these find may be older than this call.
    sweeps.stream()
        .flatMap(sweep -> sweep.scans().stream())
        .filter(caughtUp::remove)
        .forEach(behind::add);
    sweeps.removeIf(sweep -> sweep.done().isDone());
    planBehind();
    long began = storage.now();
    if (ready.isEmpty() || began >= nextSweepMillis) {
      behind.addAll(caughtUp);
      caughtUp.clear();
      planBehind();
      putOffSweeps(began);
    }
    return takeNext();
  }

  /** The same, but looks at logs that may have grown in the background. Null after a short wait. */
  @Nullable SliceScan<B> tail() {
    takeNews();
    if (ready.isEmpty() || storage.now() >= nextSweepMillis) {
      startSweep();
    }
    // News of one log need not wait for another's bytes.
    while (finished.isEmpty() && !ready.isEmpty()) {
      prefetcher.fill();
      CompletableFuture<?> arrival = ready.first().arrival();
      if (arrival.isDone()) {
        break;
      }
      var unused = arrival.whenComplete((result, failure) -> signals.wake());
      signals.await(POLL_INTERVAL);
      takeNews();
      startSweep();
    }
    SliceScan<B> next = takeNext();
    if (next == null) {
      signals.await(POLL_INTERVAL);
    }
    return next;
  }

  /** Takes back the scan that was last given. */
  void putBack(SliceScan<B> scan) {
    scan.planAhead(pageSize());
    schedule(scan);
  }

  private @Nullable SliceScan<B> takeNext() {
    prefetcher.fill();
    return finished.isEmpty() ? ready.pollFirst() : finished.poll();
  }

  private void planBehind() {
    List<SliceScan<B>> all = List.copyOf(behind);
    all.forEach(scan -> scan.startLook(pageSize()));
    for (SliceScan<B> scan : all) {
      scan.plan(pageSize());
      behind.remove(scan);
      schedule(scan);
    }
  }

  private void startSweep() {
    long began = storage.now();
    List<SliceScan<B>> due = new ArrayList<>();
    List<CompletableFuture<Boolean>> found = new ArrayList<>();
    for (SliceScan<B> scan : scans.values()) {
      if (scan.wantsNews(pageSize())
          && !paused.contains(scan)
          && signals.takeSignal(scan.id, scan.log())) {
        due.add(scan);
        scan.startLook(pageSize());
        found.add(scan.news());
      }
    }
    if (!due.isEmpty()) {
      CompletableFuture<?> done = CompletableFuture.allOf(found.toArray(CompletableFuture[]::new));
      sweeps.add(new Sweep<>(due, done));
      var unused =
          done.thenRun(
              () -> {
                if (found.stream().anyMatch(CompletableFuture::join)) {
                  signals.wake();
                }
              });
    }
    putOffSweeps(began);
  }

  private void takeNews() {
    for (Iterator<Sweep<B>> all = sweeps.iterator(); all.hasNext(); ) {
      Sweep<B> sweep = all.next();
      if (sweep.done().isDone()) {
        all.remove();
        sweep.scans().forEach(this::takeNews);
      }
    }
    planBehind();
  }

  private void takeNews(SliceScan<B> scan) {
    if (scan.takeLook()) {
      signals.onFound(scan.id, scan.endsInLedger());
    }
    if (caughtUp.remove(scan)) {
      schedule(scan);
    }
  }

  /** However many logs are quiet, looking at them takes a small part of a busy reader's time. */
  private void putOffSweeps(long began) {
    long least = Math.max(POLL_INTERVAL.toMillis(), scans.size());
    nextSweepMillis = began + Math.max(least, 10 * (storage.now() - began));
  }

  private int pageSize() {
    return Math.max(LEAST_PAGE, Math.min(LARGEST_PAGE, PLANNED_SEGMENTS / scans.size()));
  }

  private void schedule(SliceScan<B> scan) {
    if (scan.isFinished()) {
      finished.add(scan);
    } else if (scan.head() == null) {
      (scan.isBehind() ? behind : caughtUp).add(scan);
    } else {
      ready.add(scan);
    }
  }

  private void unschedule(SliceScan<B> scan) {
    if (scan.head() != null) {
      ready.remove(scan);
    }
    behind.remove(scan);
    caughtUp.remove(scan);
    paused.remove(scan);
    finished.remove(scan);
  }
}
