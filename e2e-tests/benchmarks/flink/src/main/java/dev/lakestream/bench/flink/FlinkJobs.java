package dev.lakestream.bench.flink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lakestream.bench.Calls;
import dev.lakestream.bench.Digest;
import dev.lakestream.bench.EventFile;
import dev.lakestream.bench.Target;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** The jobs as far as they are the same on both stacks, which supply only their connectors. */
abstract class FlinkJobs implements Calls.Flink {
  static final TypeInformation<byte[]> BYTES =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;
  static final long MATERIALIZE_CHECKPOINT_MILLIS = 10_000;

  private static final long WRITE_CHECKPOINT_MILLIS = 1_000;
  // Tasks run in this JVM, and share these through it.
  private static final AtomicReference<EventFile> EVENTS = new AtomicReference<>();
  private static final AtomicReference<Digest> READ = new AtomicReference<>();

  final SessionCluster cluster;
  private @Nullable TableEnvironment batch;
  private String table = "";

  FlinkJobs() throws Exception {
    cluster = new SessionCluster();
  }

  abstract Sink<byte[]> exactlyOnceSink(Target target);

  abstract Sink<byte[]> atLeastOnceSink(Target target);

  abstract Source<byte[], ?, ?> boundedSource(Target target);

  abstract Source<byte[], ?, ?> endlessSource(Target target);

  /** Makes the target's present records a table, and returns its name. */
  abstract String declare(TableEnvironment sql, Target target);

  @Override
  public void mapEvents(String file) throws IOException {
    EVENTS.set(new EventFile(Path.of(file)));
  }

  @Override
  public void write(Target target, long records) throws Exception {
    writeTo(exactlyOnceSink(target), records);
  }

  void writeTo(Sink<byte[]> sink, long records) throws Exception {
    StreamExecutionEnvironment flink =
        cluster.attached().enableCheckpointing(WRITE_CHECKPOINT_MILLIS);
    flink
        .fromSequence(0, records - 1)
        .map(number -> requireNonNull(EVENTS.get()).get(number), BYTES)
        .sinkTo(sink);
    flink.execute("write");
  }

  @Override
  public Digest read(Target target, int checkedBytes) throws Exception {
    READ.set(Digest.EMPTY);
    StreamExecutionEnvironment flink = cluster.attached();
    flink
        .fromSource(boundedSource(target), WatermarkStrategy.noWatermarks(), target.name())
        .map(new Digesting(checkedBytes))
        .sinkTo(new DiscardingSink<>());
    flink.execute("read");
    return requireNonNull(READ.get());
  }

  @Override
  public double[] measureLatencies(Target target, int records, int perSecond) throws Exception {
    StreamExecutionEnvironment flink = cluster.attached();
    Latencies latencies = Latencies.start(records);
    flink
        .fromSequence(0, records - 1L)
        .map(new Latencies.Sender(perSecond / SessionCluster.PARALLELISM))
        .sinkTo(atLeastOnceSink(target));
    follow(flink, target).map(Latencies::receive, BYTES).sinkTo(new DiscardingSink<>());
    latencies.await(flink.executeAsync("latency"));
    cluster.cancelRunningJob();
    return latencies.millis();
  }

  DataStream<byte[]> follow(StreamExecutionEnvironment flink, Target target) {
    return flink.fromSource(endlessSource(target), WatermarkStrategy.noWatermarks(), target.name());
  }

  @Override
  public void open(Target target) {
    TableEnvironment sql =
        StreamTableEnvironment.create(cluster.attached(), EnvironmentSettings.inBatchMode());
    table = declare(sql, target);
    batch = sql;
  }

  @Override
  public Map<String, BigDecimal> sumAmountsByRegion() throws Exception {
    Map<String, BigDecimal> sums = new TreeMap<>();
    try (CloseableIterator<Row> rows =
        requireNonNull(batch)
            .executeSql("SELECT region, SUM(amount) FROM " + table + " GROUP BY region")
            .collect()) {
      rows.forEachRemaining(
          row -> sums.merge(row.getFieldAs(0), row.getFieldAs(1), BigDecimal::add));
    }
    return sums;
  }

  @Override
  public void release() {
    TableEnvironment sql = requireNonNull(batch);
    for (String catalog : sql.listCatalogs()) {
      sql.getCatalog(catalog).orElseThrow().close();
    }
    batch = null;
  }

  static String withClause(Map<String, String> options) {
    return options.entrySet().stream()
        .map(option -> literal(option.getKey()) + " = " + literal(option.getValue()))
        .collect(joining(", ", " WITH (", ")"));
  }

  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** Passes a value through, in either direction. */
  static final class Bytes extends AbstractDeserializationSchema<byte[]>
      implements SerializationSchema<byte[]> {
    @Override
    public byte[] serialize(byte[] value) {
      return value;
    }

    @Override
    public byte[] deserialize(byte[] value) {
      return value;
    }
  }

  private static final class Digesting extends RichMapFunction<byte[], byte[]> {
    private final int checkedBytes;
    private transient Digest.Builder digest;

    Digesting(int checkedBytes) {
      this.checkedBytes = checkedBytes;
      digest = new Digest.Builder(checkedBytes);
    }

    @Override
    public void open(OpenContext context) {
      digest = new Digest.Builder(checkedBytes);
    }

    @Override
    public byte[] map(byte[] value) {
      digest.add(value);
      return value;
    }

    @Override
    public void close() {
      READ.accumulateAndGet(digest.build(), Digest::plus);
    }
  }
}
