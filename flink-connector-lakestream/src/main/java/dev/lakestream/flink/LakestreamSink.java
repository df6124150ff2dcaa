package dev.lakestream.flink;

import dev.lakestream.flink.internal.sink.Encoding;
import dev.lakestream.flink.internal.sink.RecordSink;
import dev.lakestream.flink.internal.sink.SinkConfig;

/**
 * Writes a data stream to one stream, or to a stream chosen for each record. The streams must
 * exist.
 *
 * <pre>{@code
 * lines.sinkTo(
 *         LakestreamSink.<String>builder()
 *             .setWarehouse("/data/lake")
 *             .setStream("shop.orders")
 *             .setValueSerializationSchema(new SimpleStringSchema())
 *             .build())
 *     .uid("orders");
 * }</pre>
 *
 * <p>By default it writes exactly once in batch mode or with checkpoints on, and otherwise at least
 * once. With exactly once, records appear at each checkpoint, or when the input ends; there is no
 * transaction timeout and no prefix to choose. With at least once, they appear at each flush.
 * Restoring an older savepoint writes the records that came after it again.
 */
public final class LakestreamSink<T> extends RecordSink<T> {
  private static final long serialVersionUID = 1L;

  LakestreamSink(SinkConfig config, Encoding<T> encoding) {
    super(config, encoding);
  }

  /** Starts a sink of elements of type {@code T}. */
  public static <T> LakestreamSinkBuilder<T> builder() {
    return new LakestreamSinkBuilder<>();
  }
}
