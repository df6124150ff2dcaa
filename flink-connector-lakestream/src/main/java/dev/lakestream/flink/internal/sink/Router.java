package dev.lakestream.flink.internal.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.internal.write.RecordWriter.ANY_PARTITION;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.flink.LakestreamPartitioner;
import dev.lakestream.internal.catalog.PlannedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.RecordWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.serialization.SerializationSchema.InitializationContext;
import org.jspecify.annotations.Nullable;

/** Finds each element's stream and partition, encodes it, and hands it to an outlet. */
final class Router<T> implements AutoCloseable {
  private final Warehouse warehouse;
  private final SinkConfig config;
  private final Encoding<T> encoding;
  private final Outlet outlet;
  private final Map<StreamId, StreamRef> named = new HashMap<>();
  private final Map<Address, Target> targets = new HashMap<>();
  private final Map<StreamRef, Integer> firstVersions = new HashMap<>();
  private Future<?> targetsExpired;
  private @Nullable Target lastUsed;
  private String lastName = "";

  private record Address(String name, int statedVersion) {}

  /** {@code namedStreams} are never exchanged for new streams of the same names. */
  Router(
      Warehouse warehouse,
      SinkConfig config,
      List<StreamRef> namedStreams,
      Encoding<T> encoding,
      Outlet outlet) {
    this.warehouse = warehouse;
    this.config = config;
    this.encoding = encoding;
    this.outlet = outlet;
    namedStreams.forEach(stream -> named.put(stream.id(), stream));
    this.targetsExpired = CompletableFuture.completedFuture(null);
  }

  void open(InitializationContext context, TaskInfo task) throws Exception {
    encoding.encoders().open(context);
    LakestreamPartitioner<? super T> partitioner = encoding.partitioner();
    if (partitioner != null) {
      partitioner.open(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
    }
  }

  void route(T element, @Nullable Long timestamp) {
    if (targetsExpired.isDone()) {
      // Streams still in use are loaded again, with any new partitions. The others are forgotten.
      targets.clear();
      lastUsed = null;
      targetsExpired =
          warehouse
              .storage()
              .executor()
              .schedule(() -> {}, config.discoveryInterval().toMillis(), TimeUnit.MILLISECONDS);
    }
    String name = encoding.selector().selectStream(element);
    if (name == null) {
      throw INVALID.error(
          "Cannot write a record to %s: its stream is null. Name a stream for each record, or filter such records out before the sink.",
          config.streams());
    }
    int stated = encoding.encoders().schemaVersion(element);
    if (lastUsed == null || lastUsed.lane != stated || !lastName.equals(name)) {
      lastUsed = targetOf(name, stated);
      lastName = name;
    }
    lastUsed.write(element, timestamp);
  }

  private Target targetOf(String name, int stated) {
    Address address = new Address(name, stated);
    Target target = targets.get(address);
    if (target == null) {
      StreamId id = StreamId.parse(name);
      // Two spellings must share one view of the stream, or each would end the other's writer.
      target =
          name.equals(id.toString())
              ? new Target(asEncoded(load(id), stated), stated)
              : targetOf(id.toString(), stated);
      targets.put(address, target);
    }
    return target;
  }

  /** The stream with the schema version that its records are to be labelled with. */
  private StreamDescriptor asEncoded(StreamDescriptor stream, int stated) {
    PlannedStreams planned = config.streams().planned();
    if (planned.refs().contains(stream.ref())) {
      return planned.view(stream);
    }
    int first =
        stated != 0
            ? stream.schema(stated).version()
            : firstVersions.computeIfAbsent(stream.ref(), ref -> stream.schema().version());
    return stream.atSchemaVersion(encoding.encoders().schemaVersion(stream, first));
  }

  private StreamDescriptor load(StreamId id) {
    if (!config.streams().selection().includes(id)) {
      throw INVALID.error(
          "Cannot write a record to stream %s: this sink writes only %s. Correct the record's topic, or add the stream to the table's list or pattern.",
          id, config.streams());
    }
    Streams streams = warehouse.streams();
    StreamRef ref = named.get(id);
    return warehouse.storage().retrying(() -> ref == null ? streams.load(id) : streams.load(ref));
  }

  @Override
  public void close() {
    targetsExpired.cancel(false);
  }

  /** One stream, as the writer that its encoder appends to. */
  private final class Target implements RecordWriter {
    private final String name;
    private final int lane;
    private final RecordEncoder<T> encoder;
    private final int[] partitions;
    private StreamDescriptor stream;
    private @Nullable T element;

    Target(StreamDescriptor stream, int lane) {
      boolean partitioned = encoding.partitioner() != null;
      if (partitioned && !stream.primaryKey().isEmpty()) {
        throw INVALID.error(
            "Cannot write to stream %s with a partitioner: its primary key picks the partition. Remove 'sink.partitioner' (setPartitioner).",
            stream.id());
      }
      this.stream = stream;
      this.lane = lane;
      this.name = stream.id().toString();
      this.encoder = encoding.encoders().forStream(stream);
      this.partitions = IntStream.range(0, partitioned ? stream.partitionCount() : 0).toArray();
    }

    void write(T next, @Nullable Long timestamp) {
      element = next;
      encoder.write(next, timestamp, this);
      element = null;
    }

    @Override
    public void append(
        int partition,
        long timestampMillis,
        byte @Nullable [] key,
        int keyLength,
        byte @Nullable [] value,
        int valueLength,
        List<Header> headers) {
      LakestreamPartitioner<? super T> partitioner = encoding.partitioner();
      int chosen =
          partition == ANY_PARTITION && partitioner != null
              ? ask(partitioner, exactly(key, keyLength), exactly(value, valueLength))
              : partition;
      if (chosen >= stream.partitionCount()) {
        // Whoever chose it may know of the partition before we do.
        stream = load(stream.id()).atSchemaVersion(stream.schema().version());
      }
      outlet.append(
          stream, lane, chosen, timestampMillis, key, keyLength, value, valueLength, headers);
    }

    private int ask(
        LakestreamPartitioner<? super T> partitioner,
        byte @Nullable [] key,
        byte @Nullable [] value) {
      int chosen = partitioner.partition(requireNonNull(element), key, value, name, partitions);
      if (chosen < 0 || chosen >= partitions.length) {
        throw INVALID.error(
            "Cannot write to partition %d of stream %s, which partitioner %s chose. Return one from 0 to %d.",
            chosen, name, partitioner.getClass().getName(), partitions.length - 1);
      }
      return chosen;
    }

    // It holds nothing: the outlet's owner flushes and closes.
    @Override
    public void flush() {}

    @Override
    public void close() {}
  }

  private static byte @Nullable [] exactly(byte @Nullable [] bytes, int length) {
    return bytes != null && bytes.length == length ? bytes : Outlet.copy(bytes, length);
  }
}
