package dev.lakestream.flink.internal.source.reader;

import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.store.Storage;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps learning where a reader's partitions end. It has its own thread, because that matters most
 * when the fetcher is stuck on a slow download or held up by back pressure.
 */
final class EndWatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EndWatcher.class);
  private static final long LEAST_INTERVAL_MILLIS = 200;
  // Keeps a reader of many partitions to 200 requests a second.
  private static final long MILLIS_PER_PARTITION = 5;
  private static final long CLOSE_SECONDS = 10;

  private final Storage storage;
  private final Collection<? extends SplitProgress<?>> splits;
  private final PartitionFetcher<?> fetcher;
  private final Semaphore added = new Semaphore(0);
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new ExecutorThreadFactory("lakestream-ends"));
  private volatile boolean news;

  /** {@code splits} is a live view that is safe from any thread. */
  EndWatcher(
      Storage storage, Collection<? extends SplitProgress<?>> splits, PartitionFetcher<?> fetcher) {
    this.storage = storage;
    this.splits = splits;
    this.fetcher = fetcher;
  }

  void start() {
    thread.execute(this::run);
  }

  void onSplitsAdded() {
    added.release();
  }

  /** Whether some end may have moved since this was last asked. For the task's thread. */
  boolean takeNews() {
    if (!news) {
      return false;
    }
    news = false;
    return true;
  }

  private void run() {
    try {
      while (!thread.isShutdown()) {
        long interval = Math.max(LEAST_INTERVAL_MILLIS, MILLIS_PER_PARTITION * splits.size());
        if (added.tryAcquire(interval, TimeUnit.MILLISECONDS)) {
          added.drainPermits();
        }
        lookAround();
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private void lookAround() {
    // A fetcher that keeps up tells the ends itself, except those of splits that it must not read.
    boolean keepsUp = fetcher.takeRanDry();
    List<? extends SplitProgress<?>> due =
        splits.stream()
            .filter(
                split ->
                    !split.isEndKnown() || (!split.isBounded() && (!keepsUp || split.isPaused())))
            .toList();
    if (due.isEmpty()) {
      return;
    }
    try {
      storage.inParallel(due, this::look);
    } catch (RuntimeException e) {
      if (!thread.isShutdown()) {
        LOG.warn("Could not find where the partitions end; will try again", e);
      }
    }
    news = true;
    fetcher.wakeTask();
  }

  private PartitionSplit look(SplitProgress<?> progress) {
    PartitionSplit split = progress.snapshot();
    LogIndex index = new LogIndex(storage, split.log());
    if (!progress.isEndKnown()) {
      index.find(split.offset()).ifPresent(progress::startsIn);
    }
    progress.endsIn(
        (split.isBounded() ? index.find(Math.max(0, split.until() - 1)) : index.findLast())
            .orElse(null));
    return split;
  }

  @Override
  public void close() throws InterruptedException {
    thread.shutdownNow();
    thread.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
  }
}
