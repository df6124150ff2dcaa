package dev.lakestream.bench.loops;

import dev.lakestream.bench.Orders;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.parquet.ParquetVectorWriter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.local.LocalObjectStore;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.internal.wal.BatchBuilder;
import dev.lakestream.internal.wal.BatchReader;
import dev.lakestream.internal.wal.Compression;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Nanoseconds for each order on one thread. A thousand are one CPU-second per million. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(HotLoops.ORDERS)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xmx1g", "-XX:+UseParallelGC"})
@Warmup(iterations = 3, time = 2)
@Measurement(iterations = 5, time = 1)
public class HotLoops {
  /** About the 512 KiB at which a writer ends a batch. */
  private static final int BATCH = 1_750;

  static final int ORDERS = 100 * BATCH;

  private final byte[][] events =
      LongStream.range(0, ORDERS).mapToObj(Orders::json).toArray(byte[][]::new);
  private final List<Column> columns = StreamSchema.parse(Orders.columns("TIMESTAMP(3)")).columns();
  private final List<Column> fileColumns =
      Stream.concat(columns.stream(), Stream.of(StreamColumns.OFFSET)).toList();
  private final List<Column> queried =
      columns.stream()
          .filter(column -> List.of("region", "amount").contains(column.name()))
          .toList();
  private final RowCodec json = Format.JSON.codec(columns);
  private final ByteBuilder output = new ByteBuilder(1024);
  private final List<StructVector> rows = new ArrayList<>();
  private final ObjectStore objects;
  private final byte[] batches;
  private final ParquetObject file;

  public HotLoops() {
    objects = new LocalObjectStore(Path.of(System.getProperty("java.io.tmpdir"), "loops"));
    for (int first = 0; first < ORDERS; first += BATCH) {
      rows.add(decode(first));
    }
    batches = build().toArray();
    file = write();
  }

  /** A loop that does the wrong thing is not worth timing. */
  @Setup
  public void check() {
    output.setSize(0);
    json.encode(rows.get(1), 1, output);
    if (!Arrays.equals(output.toArray(), events[BATCH + 1])
        || batchRead() != ORDERS
        || parquetRead() != ORDERS) {
      throw new IllegalStateException("The orders do not come back as they went in");
    }
  }

  @Benchmark
  public long jsonDecode() {
    long bytes = 0;
    for (int first = 0; first < ORDERS; first += BATCH) {
      bytes += decode(first).sizeInBytes();
    }
    return bytes;
  }

  @Benchmark
  public long jsonEncode() {
    long bytes = 0;
    for (StructVector batch : rows) {
      output.setSize(0);
      for (int row = 0; row < batch.size(); row++) {
        json.encode(batch, row, output);
      }
      bytes += output.size();
    }
    return bytes;
  }

  @Benchmark
  public int batchBuild() {
    return build().size();
  }

  @Benchmark
  public long batchRead() {
    long records = 0;
    BatchReader reader = new BatchReader(batches, 0, batches.length, 0);
    for (RecordBatch batch = reader.next(); batch != null; batch = reader.next()) {
      records += batch.size();
    }
    return records;
  }

  @Benchmark
  public ParquetObject parquetWrite() {
    return write();
  }

  @Benchmark
  public long parquetRead() {
    return read(columns);
  }

  @Benchmark
  public long parquetReadTwoColumns() {
    return read(queried);
  }

  private StructVector decode(int first) {
    StructVector batch = StructVector.of(columns, BATCH);
    for (int number = first; number < first + BATCH; number++) {
      json.decode(events[number], 0, events[number].length, batch);
    }
    return batch;
  }

  private ByteBuilder build() {
    output.setSize(0);
    BatchBuilder builder = new BatchBuilder();
    for (int number = 0; number < ORDERS; number++) {
      builder.append(number / 1000, null, 0, events[number], events[number].length, List.of());
      if (builder.recordCount() == BATCH) {
        output.write(builder.finish(Compression.LZ4).payload());
      }
    }
    return output;
  }

  private ParquetObject write() {
    try (ParquetVectorWriter writer =
        new ParquetVectorWriter(objects, "orders.parquet", fileColumns)) {
      long offset = 0;
      for (StructVector batch : rows) {
        List<ValueVector> fields = new ArrayList<>();
        for (int field = 0; field < batch.fieldCount(); field++) {
          fields.add(batch.field(field));
        }
        LongVector offsets = new LongVector(BATCH);
        LongStream.range(offset, offset + BATCH).forEach(offsets::append);
        offset += BATCH;
        fields.add(offsets);
        writer.write(StructVector.wrap(fields, BATCH));
      }
      return writer.finish(Map.of());
    }
  }

  private long read(List<Column> wanted) {
    long count = 0;
    try (ParquetVectorReader reader =
        new ParquetVectorReader(
            objects, Runnable::run, file, wanted, 0, Long.MAX_VALUE, Filter.ALL)) {
      for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
        count += batch.size();
      }
    }
    return count;
  }
}
