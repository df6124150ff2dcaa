package dev.lakestream.flink.internal.sink;

import dev.lakestream.api.Header;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.codec.Format;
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

    /**
     * The schema version to write a stream under that the job was not planned against. JSON names
     * its fields, so it can follow a change that keeps every name.
     *
     * @param first its version when this subtask first wrote to it
     */
    default int schemaVersion(StreamDescriptor stream, int first) {
      return stream.option(StreamOptions.FORMAT) == Format.JSON
              && stream.history().keepsNamesOf(first)
          ? stream.schema().version()
          : first;
    }

    /** The version of an element that was encoded already, or 0. */
    default int schemaVersion(T element) {
      return 0;
    }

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
