package dev.lakestream.flink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.sink.ElementEncoders;
import dev.lakestream.flink.internal.sink.RecordEncoder;
import dev.lakestream.flink.internal.sink.SinkConfig;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.internal.write.WalWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.ExecutionConfig.ClosureCleanerLevel;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.java.ClosureCleaner;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link LakestreamSink}. It needs a warehouse, a stream, and either a value schema or a
 * record serializer.
 */
public final class LakestreamSinkBuilder<T> {
  private final Map<String, String> catalogOptions = new HashMap<>();
  private @Nullable String stream;
  private @Nullable SerializationSchema<? super T> keySchema;
  private @Nullable SerializationSchema<? super T> valueSchema;
  private @Nullable MessageSerializationSchema<T> recordSerializer;
  private @Nullable DeliveryGuarantee guarantee;
  private Duration flushInterval = WalWriter.DEFAULT_FLUSH_INTERVAL;

  LakestreamSinkBuilder() {}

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

  /** How long an at-least-once writer may hold a record before it uploads it. Default: 250 ms. */
  public LakestreamSinkBuilder<T> setFlushInterval(Duration interval) {
    this.flushInterval = interval;
    return this;
  }

  /** Checks the arguments. The warehouse is not opened until the job runs. */
  public LakestreamSink<T> build() {
    WarehouseConfig warehouse = WarehouseConfig.of(catalogOptions);
    if (stream == null) {
      throw INVALID.error("Cannot build a sink without a stream. Call setStream.");
    }
    StreamId id = StreamId.parse(stream);
    return new LakestreamSink<>(
        new SinkConfig(warehouse, id, null, guarantee, flushInterval), encoders(id));
  }

  private RecordEncoder.Factory<T> encoders(StreamId id) {
    if (recordSerializer != null) {
      if (keySchema != null || valueSchema != null) {
        throw INVALID.error(
            "Cannot build a sink for stream %s with both a record serializer and a key or value schema. Keep one of them.",
            id);
      }
      checkSerializable(recordSerializer);
      return ElementEncoders.ofMessages(recordSerializer);
    }
    if (valueSchema == null) {
      throw INVALID.error(
          "Cannot build a sink for stream %s without a serializer. Call setValueSerializationSchema or setRecordSerializer.",
          id);
    }
    checkSerializable(keySchema);
    checkSerializable(valueSchema);
    return ElementEncoders.ofBytes(keySchema, valueSchema);
  }

  private static void checkSerializable(@Nullable Object function) {
    // The cleaner passes over lambdas, even when it is asked to check.
    ClosureCleaner.clean(function, ClosureCleanerLevel.RECURSIVE, false);
    ClosureCleaner.ensureSerializable(function);
  }
}
