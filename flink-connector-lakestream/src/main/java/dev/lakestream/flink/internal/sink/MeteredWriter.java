package dev.lakestream.flink.internal.sink;

import dev.lakestream.api.Header;
import dev.lakestream.internal.write.RecordWriter;
import java.util.List;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.jspecify.annotations.Nullable;

/** Counts the records that pass, and the bytes of their keys and values before compression. */
final class MeteredWriter implements RecordWriter {
  private final RecordWriter writer;
  private final Counter records;
  private final Counter bytes;

  MeteredWriter(RecordWriter writer, SinkWriterMetricGroup metrics) {
    this.writer = writer;
    this.records = metrics.getNumRecordsSendCounter();
    this.bytes = metrics.getNumBytesSendCounter();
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
    writer.append(partition, timestampMillis, key, keyLength, value, valueLength, headers);
    records.inc();
    bytes.inc((long) keyLength + valueLength);
  }

  @Override
  public void flush() {
    writer.flush();
  }

  @Override
  public void close() {
    writer.close();
  }
}
