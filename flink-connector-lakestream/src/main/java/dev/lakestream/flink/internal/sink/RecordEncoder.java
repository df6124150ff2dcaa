package dev.lakestream.flink.internal.sink;

import dev.lakestream.api.Header;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.write.RecordWriter;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializationSchema.InitializationContext;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.jspecify.annotations.Nullable;

/** Appends each element as a record. For one subtask. */
public interface RecordEncoder<T> {
  void write(T element, SinkWriter.Context context, RecordWriter writer);

  /** Travels with the job, and makes each subtask's encoder. */
  interface Factory<T> extends Serializable {
    RecordEncoder<T> open(StreamDescriptor stream, InitializationContext context) throws Exception;
  }

  /** Appends whole arrays. */
  static void append(
      RecordWriter writer,
      int partition,
      long timestampMillis,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers) {
    writer.append(
        partition,
        timestampMillis,
        key,
        key == null ? 0 : key.length,
        value,
        value == null ? 0 : value.length,
        headers);
  }
}
