package dev.lakestream.flink.internal.source;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.StreamScanner;
import dev.lakestream.internal.read.TrimPolicy;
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
  StreamScanner<B> openScanner(Storage storage, TrimPolicy trimPolicy, ScanListener listener);

  LongVector offsets(B batch);

  /** Called once in each reader, before {@link #emit}. */
  default void open(DeserializationSchema.InitializationContext context) throws Exception {}

  /** Emits the elements of one record, with its timestamp. */
  void emit(LogRef log, B batch, int row, SourceOutput<T> output) throws IOException;

  TypeInformation<T> producedType();
}
