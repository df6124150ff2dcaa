package dev.lakestream.materialize.internal.compact;

import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.run.Scope;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Compacts and merges in parallel, and emits each {@link TaskResult} as its bytes. */
public final class CompactionSource implements Source<byte[], TaskSplit, CompactionSource.NoState> {
  private static final long serialVersionUID = 1L;

  private final WarehouseConfig config;
  private final Scope scope;

  /** The enumerator's checkpoint. The journals say what is left to do. */
  enum NoState implements SimpleVersionedSerializer<NoState> {
    INSTANCE;

    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(NoState state) {
      return new byte[0];
    }

    @Override
    public NoState deserialize(int version, byte[] bytes) {
      return INSTANCE;
    }
  }

  public CompactionSource(WarehouseConfig config, Scope scope) {
    this.config = config;
    this.scope = scope;
  }

  @Override
  public Boundedness getBoundedness() {
    return scope instanceof Scope.Backlog ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<byte[], TaskSplit> createReader(SourceReaderContext context) {
    return new CompactionReader(context, config);
  }

  @Override
  public SplitEnumerator<TaskSplit, NoState> createEnumerator(
      SplitEnumeratorContext<TaskSplit> context) {
    return new TaskEnumerator(context, config, scope);
  }

  @Override
  public SplitEnumerator<TaskSplit, NoState> restoreEnumerator(
      SplitEnumeratorContext<TaskSplit> context, NoState state) {
    return createEnumerator(context);
  }

  @Override
  public SimpleVersionedSerializer<TaskSplit> getSplitSerializer() {
    return new TaskSplit.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<NoState> getEnumeratorCheckpointSerializer() {
    return NoState.INSTANCE;
  }
}
