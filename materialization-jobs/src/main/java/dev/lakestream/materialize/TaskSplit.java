package dev.lakestream.materialize;

import dev.lakestream.internal.compact.CompactionTask;
import dev.lakestream.internal.store.StoredJson;
import java.io.Serializable;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A task on its way to a reader. */
record TaskSplit(CompactionTask task, Backoff backoff) implements SourceSplit, Serializable {
  @Override
  public String splitId() {
    return task.stream().incarnation() + "/" + task.partition() + "/" + task.from();
  }

  /** How a reader hands back a task that it could not carry out. */
  record Failed(TaskSplit split) implements SourceEvent {}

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
      return StoredJson.read(bytes, TaskSplit.class, "a compaction task");
    }
  }
}
