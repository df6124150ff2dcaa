package dev.lakestream.flink.internal.source.reader;

import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.vector.LongVector;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.api.connector.source.SourceOutput;
import org.jspecify.annotations.Nullable;

/** One step of a scan, on its way from the fetcher thread to the task thread, which emits it. */
final class Step<T> {
  final Scan scan;
  final long nextOffset;
  final boolean last;
  final @Nullable IndexRecord source;
  final long fetchedMillis = System.currentTimeMillis();

  private final @Nullable Rows<?, T> rows;
  private final int size;
  private int emitted;

  /** One go at a split. A reader that gives it up and starts again makes a new one. */
  static final class Scan {
    final PartitionSplit split;
    final String id;

    Scan(PartitionSplit split) {
      this.split = split;
      this.id = split.splitId();
    }
  }

  private record Rows<B, T>(Reading<B, T> reading, B batch, LongVector offsets) {
    void emit(LogRef log, int row, SourceOutput<T> output) throws IOException {
      reading.emit(log, batch, row, output);
    }
  }

  private Step(
      Scan scan,
      @Nullable Rows<?, T> rows,
      long nextOffset,
      boolean last,
      @Nullable IndexRecord source) {
    this.scan = scan;
    this.rows = rows;
    this.size = rows == null ? 0 : rows.offsets().size();
    this.nextOffset = nextOffset;
    this.last = last;
    this.source = source;
  }

  static <B, T> Step<T> of(Scan scan, Reading<B, T> reading, Fetched<B> fetched) {
    B batch = fetched.batch();
    Rows<B, T> rows = batch == null ? null : new Rows<>(reading, batch, reading.offsets(batch));
    return new Step<>(scan, rows, fetched.nextOffset(), fetched.isLast(), fetched.source());
  }

  /** A step with no record, which only moves the split's offset or ends it. */
  static <T> Step<T> to(Scan scan, long nextOffset, boolean last) {
    return new Step<>(scan, null, nextOffset, last, null);
  }

  boolean hasRecord() {
    return emitted < size;
  }

  /** Emits the next record, and returns the offset to resume at. */
  long emit(SourceOutput<T> output) throws IOException {
    Rows<?, T> present = Objects.requireNonNull(rows);
    present.emit(scan.split.log(), emitted, output);
    return present.offsets().get(emitted++) + 1;
  }
}
