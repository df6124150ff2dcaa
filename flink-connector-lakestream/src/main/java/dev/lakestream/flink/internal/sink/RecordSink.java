package dev.lakestream.flink.internal.sink;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.warehouse.Warehouse;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.jspecify.annotations.Nullable;

/**
 * The sink behind both the DataStream API and SQL. Under every guarantee it is the same two
 * operators, a writer and a committer, with the same state. So a savepoint fits after the guarantee
 * has changed, and its pending transactions are still committed.
 */
public class RecordSink<T>
    implements Sink<T>,
        SupportsWriterState<T, WriterState>,
        SupportsCommitter<Committable>,
        SupportsPreWriteTopology<T>,
        LineageVertexProvider,
        SupportsPreCommitTopology<Committable, Committable> {
  private static final long serialVersionUID = 1L;

  private final SinkConfig config;
  private final Encoding<T> encoding;

  // Flink tells a writer neither the job's mode nor whether checkpoints are on. They are seen
  // while the graph is made, which is before this object is serialized into it.
  private @Nullable JobPlan plan;

  public RecordSink(SinkConfig config, Encoding<T> encoding) {
    this.config = config;
    this.encoding = encoding;
  }

  @Override
  public DataStream<T> addPreWriteTopology(DataStream<T> input) {
    return config.shuffle() ? PartitionShuffle.add(input, config, encoding) : input;
  }

  @Override
  public DataStream<CommittableMessage<Committable>> addPreCommitTopology(
      DataStream<CommittableMessage<Committable>> committables) {
    Protocol protocol = Protocol.choose(config, committables);
    plan = new JobPlan(protocol, UUID.randomUUID());
    // All writers label their last transaction alike, so one committer gets them in one call.
    return protocol == Protocol.COMMIT_AT_END ? committables.global() : committables;
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
    return restoreWriter(context, List.of());
  }

  @Override
  public StatefulSinkWriter<T, WriterState> restoreWriter(
      WriterInitContext context, Collection<WriterState> inherited) throws IOException {
    JobPlan settled = requireNonNull(plan, "Add the sink to a job with DataStream.sinkTo");
    Encoding<T> ofInput = config.shuffle() ? PartitionShuffle.unpacking(encoding) : encoding;
    Warehouse warehouse = Warehouse.open(config.warehouse());
    try {
      return new SubtaskWriter<>(warehouse, config, settled, ofInput, context, inherited);
    } catch (Exception e) {
      warehouse.close();
      if (e instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw new IOException("Cannot open the serializer for " + config.streams(), e);
    }
  }

  @Override
  public Committer<Committable> createCommitter(CommitterInitContext context) {
    return new TransactionCommitter(
        Warehouse.open(config.warehouse()), config.streams(), context.metricGroup());
  }

  @Override
  public LineageVertex getLineageVertex() {
    return config.streams().lineage(config.warehouse());
  }

  @Override
  public SimpleVersionedSerializer<WriterState> getWriterStateSerializer() {
    return new SinkSerializers.ForWriterState();
  }

  @Override
  public SimpleVersionedSerializer<Committable> getCommittableSerializer() {
    return new SinkSerializers.ForCommittable();
  }

  @Override
  public SimpleVersionedSerializer<Committable> getWriteResultSerializer() {
    return getCommittableSerializer();
  }
}
