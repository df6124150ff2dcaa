package dev.lakestream.flink.internal.source.reader;

import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.apache.flink.util.ExecutorUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a cursor to the offsets of each completed checkpoint, off the task thread. A restore uses
 * the checkpoint and not the cursor, so a failure here is only logged and counted.
 */
final class CursorCommitter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CursorCommitter.class);
  private static final long CLOSE_SECONDS = 20;

  private final Storage storage;
  private final String name;
  private final Counter successes;
  private final Counter failures;
  private final NavigableMap<Long, List<PartitionSplit>> byCheckpoint = new TreeMap<>();
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new ExecutorThreadFactory("lakestream-cursor"));
  private final Map<LogRef, Long> stored = new ConcurrentHashMap<>();
  private volatile List<PartitionSplit> newest = List.of();

  CursorCommitter(Storage storage, String name, MetricGroup metrics) {
    this.storage = storage;
    this.name = name;
    this.successes = metrics.counter("numCursorCommitsSucceeded", new ThreadSafeSimpleCounter());
    this.failures = metrics.counter("numCursorCommitsFailed", new ThreadSafeSimpleCounter());
  }

  void remember(long checkpointId, List<PartitionSplit> splits) {
    byCheckpoint.put(checkpointId, splits);
  }

  void commit(long checkpointId) {
    List<PartitionSplit> splits = byCheckpoint.get(checkpointId);
    byCheckpoint.headMap(checkpointId, true).clear();
    if (splits != null) {
      newest = splits;
      thread.execute(this::storeNewest);
    }
  }

  /** Where this reader last put the cursor, or -1. */
  long committedOffset(LogRef log) {
    return stored.getOrDefault(log, -1L);
  }

  private void storeNewest() {
    try {
      storage.inParallel(
          newest.stream().filter(split -> committedOffset(split.log()) != split.offset()).toList(),
          split -> {
            new Cursors(storage, split.log()).store(name, split.offset());
            stored.put(split.log(), split.offset());
            return split;
          });
      successes.inc();
    } catch (RuntimeException e) {
      failures.inc();
      LOG.warn("Could not move cursor '{}'; will try again at the next checkpoint", name, e);
    }
  }

  /** Waits for the last commit, which is the one that a stopped job leaves behind. */
  @Override
  public void close() {
    ExecutorUtils.gracefulShutdown(CLOSE_SECONDS, TimeUnit.SECONDS, thread);
  }
}
