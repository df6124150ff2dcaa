package dev.lakestream.flink.internal.sink;

import dev.lakestream.api.Header;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.write.RecordWriter;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializationSchema.InitializationContext;
import org.jspecify.annotations.Nullable;

/** Appends each element as a record. For one stream in one subtask. */
public interface RecordEncoder<T> {
  /** {@code timestamp} is the element's event time, if it has one. */
  void write(T element, @Nullable Long timestamp, RecordWriter writer);

  /** Travels with the job, and makes each subtask's encoders. */
  interface Factory<T> extends Serializable {
    /** Called once in each subtask, first. */
    default void open(InitializationContext context) throws Exception {}

    /** Called again whenever the stream is loaded again. */
    RecordEncoder<T> forStream(StreamDescriptor stream);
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
