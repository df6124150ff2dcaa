package dev.lakestream.spark.internal.write;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.transaction.LeasedWriter;
import dev.lakestream.internal.transaction.StagedOutput;
import dev.lakestream.internal.transaction.WriteTicket;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.WalWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.jspecify.annotations.Nullable;

/** One attempt of a task, with a writer for each stream that its rows go to. */
final class TaskWriter implements DataWriter<InternalRow> {
  // A task ends with a flush, so this matters only to slow ones.
  private static final Duration FLUSH_INTERVAL = Duration.ofSeconds(10);
  // Each writer bounds its own buffer. With more streams than this, they share a bound as well.
  private static final int FEW_STREAMS = 4;
  private static final long MAX_UNFLUSHED_BYTES = 64 << 20;

  private final Factory settings;
  private final Warehouse warehouse;
  private final List<RecordWriter> writers = new ArrayList<>();
  private @Nullable Consumer<InternalRow> rows;
  private long records;
  private long bytes;
  private long flushedBytes;

  /** {@code ticket} is null for an at-least-once write. */
  record Factory(WarehouseConfig config, RowLayout layout, @Nullable WriteTicket ticket)
      implements DataWriterFactory, StreamingDataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
      return new TaskWriter(this);
    }

    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId, long epochId) {
      return new TaskWriter(this);
    }
  }

  private TaskWriter(Factory settings) {
    this.settings = settings;
    this.warehouse = Warehouse.openLingering(settings.config());
  }

  long now() {
    return warehouse.storage().now();
  }

  StreamDescriptor load(StreamId stream) {
    return warehouse.storage().retrying(() -> warehouse.streams().load(stream));
  }

  /** A writer that this task flushes and closes. */
  RecordWriter open(StreamDescriptor stream) {
    WriteTicket ticket = settings.ticket();
    RecordWriter writer =
        ticket == null
            ? WalWriter.direct(warehouse.storage(), stream, FLUSH_INTERVAL)
            : new LeasedWriter(warehouse.storage(), stream, ticket);
    writers.add(writer);
    return new Counting(writer);
  }

  @Override
  public void write(InternalRow row) {
    if (rows == null) {
      rows = settings.layout().open(this);
    }
    rows.accept(row);
    if (writers.size() > FEW_STREAMS && bytes - flushedBytes > MAX_UNFLUSHED_BYTES) {
      writers.forEach(RecordWriter::flush);
      flushedBytes = bytes;
    }
  }

  @Override
  public WriterCommitMessage commit() {
    List<StagedOutput> outputs = new ArrayList<>();
    for (RecordWriter writer : writers) {
      if (writer instanceof LeasedWriter staged) {
        outputs.add(staged.finish());
      } else {
        writer.flush();
      }
    }
    return new TaskOutput(outputs);
  }

  /** What it has staged needs no undoing: no commit will name it. */
  @Override
  public void abort() {
    writers.forEach(RecordWriter::close);
  }

  @Override
  public void close() {
    writers.forEach(RecordWriter::close);
    warehouse.close();
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return WriteMetrics.values(records, bytes);
  }

  private final class Counting implements RecordWriter {
    private final RecordWriter writer;

    Counting(RecordWriter writer) {
      this.writer = writer;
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
      records++;
      bytes += keyLength + valueLength;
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
}
