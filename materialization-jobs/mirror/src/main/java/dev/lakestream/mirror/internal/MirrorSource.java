package dev.lakestream.mirror.internal;

import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/** Has Flink run a {@link MirrorReader} in each task. It has no splits and no state. */
final class MirrorSource implements Source<Tuple2<String, Long>, SourceSplit, String> {
  private static final long serialVersionUID = 1L;
  private static final String NO_STATE = "";

  private final MirrorSettings settings;

  MirrorSource(MirrorSettings settings) {
    this.settings = settings;
  }

  @Override
  public Boundedness getBoundedness() {
    return settings.once() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Tuple2<String, Long>, SourceSplit> createReader(SourceReaderContext context) {
    return new MirrorReader(context, settings);
  }

  @Override
  public SplitEnumerator<SourceSplit, String> createEnumerator(
      SplitEnumeratorContext<SourceSplit> context) {
    return new IdleEnumerator();
  }

  @Override
  public SplitEnumerator<SourceSplit, String> restoreEnumerator(
      SplitEnumeratorContext<SourceSplit> context, String state) {
    return new IdleEnumerator();
  }

  @Override
  public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() {
    return new Constant<>(() -> NO_STATE);
  }

  @Override
  public SimpleVersionedSerializer<String> getEnumeratorCheckpointSerializer() {
    return new Constant<>(NO_STATE);
  }

  private record Constant<T>(T value) implements SimpleVersionedSerializer<T> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(T same) {
      return new byte[0];
    }

    @Override
    public T deserialize(int version, byte[] bytes) {
      return value;
    }
  }

  private static final class IdleEnumerator implements SplitEnumerator<SourceSplit, String> {
    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<SourceSplit> splits, int subtask) {}

    @Override
    public void addReader(int subtask) {}

    @Override
    public String snapshotState(long checkpointId) {
      return NO_STATE;
    }

    @Override
    public void close() {}
  }
}
