package dev.lakestream.flink.internal.source;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.SourceOutput;

/**
 * What a source takes from a stream, and how it makes elements of it.
 *
 * @param <B> a batch, which the fetcher thread reads and decodes
 * @param <T> an element, which the task thread emits
 */
public interface Reading<B, T> extends Serializable {
  /**
   * How to read one of the source's streams, whose columns and field ids may differ from those of
   * the others. The result scans that stream and emits its records; it is not serialized, and
   * {@link #open} is not called on it.
   *
   * <p>The enumerator calls this, on a reading that was not opened, for each stream that it finds,
   * so that an exception refuses the stream before any of it is read. A reader calls it after
   * {@link #open}, on its fetcher thread.
   */
  default Reading<B, T> forStream(StreamDescriptor stream) {
    return this;
  }

  /** Called on the results of {@link #forStream}. */
  StreamScanner<B> openScanner(Storage storage, TrimPolicy trimPolicy, ScanListener listener);

  LongVector offsets(B batch);

  /** Called once in each reader, before any other method. */
  default void open(DeserializationSchema.InitializationContext context) throws Exception {}

  /** Emits the elements of one record, with its timestamp. */
  void emit(LogRef log, B batch, int row, SourceOutput<T> output) throws IOException;

  TypeInformation<T> producedType();
}
