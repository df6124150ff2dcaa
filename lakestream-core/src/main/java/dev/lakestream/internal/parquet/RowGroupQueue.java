package dev.lakestream.internal.parquet;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * The row groups that a read has yet to start on, with the first of them on their way. It looks
 * further ahead as the read goes on, so that one which stops early has fetched little in vain.
 */
final class RowGroupQueue {
  private static final long MOST_BYTES_AHEAD = 16 << 20;
  private static final int MOST_GROUPS_AHEAD = 8;

  private final FileTail tail;
  private final Executor readAhead;
  private final Function<BlockMetaData, List<ColumnChunkMetaData>> wantedChunks;
  private final Deque<BlockMetaData> waiting;
  private final Deque<RowGroup> requested = new ArrayDeque<>();
  private int groupsAhead = 1;

  record RowGroup(BlockMetaData metadata, RowGroupBytes bytes, long size) {}

  RowGroupQueue(
      FileTail tail,
      List<BlockMetaData> rowGroups,
      Function<BlockMetaData, List<ColumnChunkMetaData>> wantedChunks,
      Executor readAhead) {
    this.tail = tail;
    this.readAhead = readAhead;
    this.wantedChunks = wantedChunks;
    this.waiting = new ArrayDeque<>(rowGroups);
    request();
  }

  /** Null at the end. */
  @Nullable RowGroup next() {
    RowGroup next = requested.poll();
    request();
    groupsAhead = Math.min(MOST_GROUPS_AHEAD, 4 * groupsAhead);
    return next;
  }

  private void request() {
    while (!waiting.isEmpty() && requested.size() < groupsAhead) {
      List<ColumnChunkMetaData> chunks = wantedChunks.apply(waiting.element());
      long size = chunks.stream().mapToLong(ColumnChunkMetaData::getTotalSize).sum();
      long ahead = requested.stream().mapToLong(RowGroup::size).sum();
      if (!requested.isEmpty() && ahead + size > MOST_BYTES_AHEAD) {
        return;
      }
      requested.add(
          new RowGroup(waiting.remove(), new RowGroupBytes(tail, chunks, readAhead), size));
    }
  }

  /** Drops the requests that have not started. */
  void cancel() {
    requested.forEach(group -> group.bytes().cancel());
    requested.clear();
    waiting.clear();
  }
}
