package dev.lakestream.flink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.sink.ElementEncoders;
import dev.lakestream.flink.internal.sink.Encoding;
import dev.lakestream.flink.internal.sink.RecordEncoder;
import dev.lakestream.flink.internal.sink.SinkConfig;
import dev.lakestream.flink.internal.sink.SinkStreams;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.ExecutionConfig.ClosureCleanerLevel;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.java.ClosureCleaner;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link LakestreamSink}. It needs a warehouse, a stream or a stream selector, and either
 * a value schema or a record serializer.
 */
public final class LakestreamSinkBuilder<T> {
  private final Map<String, String> catalogOptions = new HashMap<>();
  private @Nullable String stream;
  private @Nullable StreamSelector<? super T> selector;
  private @Nullable LakestreamPartitioner<? super T> partitioner;
  private @Nullable SerializationSchema<? super T> keySchema;
  private @Nullable SerializationSchema<? super T> valueSchema;
  private @Nullable MessageSerializationSchema<T> recordSerializer;
  private @Nullable DeliveryGuarantee guarantee;
  private @Nullable Duration flushInterval;
  private Duration discoveryInterval = SinkConfig.DEFAULT_DISCOVERY_INTERVAL;
  private boolean shuffle;

  LakestreamSinkBuilder() {}

  /** Sets the catalog option {@code warehouse}: a folder, or an address in a bucket. */
  public LakestreamSinkBuilder<T> setWarehouse(String location) {
    return setOption(WarehouseConfig.WAREHOUSE, location);
  }

  /** Sets a catalog option, such as {@code metadata}. */
  public LakestreamSinkBuilder<T> setOption(String key, String value) {
    return setOptions(Map.of(key, value));
  }

  /** Sets these catalog options, and keeps the others. */
  public LakestreamSinkBuilder<T> setOptions(Map<String, String> options) {
    catalogOptions.putAll(options);
    return this;
  }

  /** Names the stream, as {@code namespace.name}. */
  public LakestreamSinkBuilder<T> setStream(String name) {
    this.stream = name;
    return this;
  }

  /** Chooses a stream for each element, in place of {@link #setStream}. */
  public LakestreamSinkBuilder<T> setStreamSelector(StreamSelector<? super T> streamSelector) {
    this.selector = streamSelector;
    return this;
  }

  /** Chooses the partition of each record that does not name its own. */
  public LakestreamSinkBuilder<T> setPartitioner(
      LakestreamPartitioner<? super T> recordPartitioner) {
    this.partitioner = recordPartitioner;
    return this;
  }

  /** Makes each record's value. Null is a tombstone. */
  public LakestreamSinkBuilder<T> setValueSerializationSchema(
      SerializationSchema<? super T> schema) {
    this.valueSchema = schema;
    return this;
  }

  /** Makes each record's key, which picks its partition as it does in Kafka. */
  public LakestreamSinkBuilder<T> setKeySerializationSchema(SerializationSchema<? super T> schema) {
    this.keySchema = schema;
    return this;
  }

  /** Makes whole records, in place of the key and value schemas. */
  public LakestreamSinkBuilder<T> setRecordSerializer(MessageSerializationSchema<T> serializer) {
    this.recordSerializer = serializer;
    return this;
  }

  /**
   * The default is exactly once in batch mode or with checkpoints on, and otherwise at least once.
   * {@code NONE} means at least once.
   */
  public LakestreamSinkBuilder<T> setDeliveryGuarantee(DeliveryGuarantee deliveryGuarantee) {
    this.guarantee = deliveryGuarantee;
    return this;
  }

  /**
   * How long an at-least-once writer may hold a record before it uploads it. Default: 250 ms, or 5
   * ms while the stream's {@code wal.profile} is {@code latency}.
   */
  public LakestreamSinkBuilder<T> setFlushInterval(Duration interval) {
    this.flushInterval = interval;
    return this;
  }

  /** How soon a running sink begins to use partitions that a stream has gained. Default: 1 min. */
  public LakestreamSinkBuilder<T> setPartitionDiscoveryInterval(Duration interval) {
    this.discoveryInterval = interval;
    return this;
  }

  /**
   * Sends all records of a partition to one writer. This costs a network shuffle, and saves index
   * writes: each flush makes one for each partition, not one for each partition and writer. Give
   * the sink a uid if a savepoint must outlive a change of this setting. Default: off.
   */
  public LakestreamSinkBuilder<T> setShuffleByPartition(boolean enabled) {
    this.shuffle = enabled;
    return this;
  }

  /** Checks the arguments. The warehouse is not opened until the job runs. */
  public LakestreamSink<T> build() {
    WarehouseConfig warehouse = WarehouseConfig.of(catalogOptions);
    Stream.of(selector, keySchema, valueSchema, recordSerializer, partitioner)
        .forEach(LakestreamSinkBuilder::checkSerializable);
    StreamSelector<? super T> chooser = findSelector();
    SinkStreams streams;
    if (chooser != null) {
      streams = SinkStreams.any();
    } else if (stream != null) {
      streams = SinkStreams.only(StreamId.parse(stream));
      chooser = Encoding.always(stream);
    } else {
      throw INVALID.error(
          "Cannot build a sink without a stream. Call setStream or setStreamSelector.");
    }
    return new LakestreamSink<>(
        new SinkConfig(
            warehouse, streams, guarantee, flushInterval, discoveryInterval, shuffle, null),
        new Encoding<>(chooser, encoders(streams), partitioner));
  }

  @SuppressWarnings("unchecked") // a serializer selects for the elements that it serializes
  private @Nullable StreamSelector<? super T> findSelector() {
    StreamSelector<? super T> ofSerializer =
        recordSerializer instanceof StreamSelector<?> own ? (StreamSelector<T>) own : null;
    // A serializer may also be set as the selector.
    if (Stream.of(stream, selector, ofSerializer).filter(Objects::nonNull).distinct().count() > 1) {
      throw INVALID.error(
          "Cannot build a sink that is told its stream in two ways. Keep one of setStream, setStreamSelector, and a record serializer that is a StreamSelector.");
    }
    return selector != null ? selector : ofSerializer;
  }

  private RecordEncoder.Factory<T> encoders(SinkStreams streams) {
    if (recordSerializer != null) {
      if (keySchema != null || valueSchema != null) {
        throw INVALID.error(
            "Cannot build a sink for %s with both a record serializer and a key or value schema. Keep one of them.",
            streams);
      }
      return ElementEncoders.ofMessages(recordSerializer);
    }
    if (valueSchema == null) {
      throw INVALID.error(
          "Cannot build a sink for %s without a serializer. Call setValueSerializationSchema or setRecordSerializer.",
          streams);
    }
    return ElementEncoders.ofBytes(keySchema, valueSchema);
  }

  private static void checkSerializable(@Nullable Object function) {
    // The cleaner passes over lambdas, even when it is asked to check.
    ClosureCleaner.clean(function, ClosureCleanerLevel.RECURSIVE, false);
    ClosureCleaner.ensureSerializable(function);
  }
}
