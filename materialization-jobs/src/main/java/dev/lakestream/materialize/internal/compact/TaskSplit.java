package dev.lakestream.materialize.internal.compact;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.CompactionTask;
import dev.lakestream.internal.compact.MergeTask;
import dev.lakestream.internal.store.StoredJson;
import java.io.Serializable;
import java.util.Objects;
import java.util.UUID;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/** A task on its way to a reader. It has either a compaction or a merge. */
public record TaskSplit(
    String splitId, @Nullable CompactionTask compaction, @Nullable MergeTask merge)
    implements SourceSplit, Serializable {

  static TaskSplit of(CompactionTask task) {
    return new TaskSplit(UUID.randomUUID().toString(), task, null);
  }

  static TaskSplit of(MergeTask task) {
    return new TaskSplit(UUID.randomUUID().toString(), null, task);
  }

  StreamRef stream() {
    return compaction != null ? compaction.stream() : Objects.requireNonNull(merge).stream();
  }

  /**
   * How a reader says that it has ended a task.
   *
   * @param begunMillis when the first of its files was begun; null if it has nothing to commit
   * @param error null unless it failed
   */
  record Ended(StreamRef stream, String splitId, @Nullable Long begunMillis, @Nullable String error)
      implements SourceEvent {}

  static final class Serializer implements SimpleVersionedSerializer<TaskSplit> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(TaskSplit split) {
      return StoredJson.write(split);
    }

    @Override
    public TaskSplit deserialize(int version, byte[] bytes) {
      return StoredJson.read(bytes, TaskSplit.class, "a materialization task");
    }
  }
}
