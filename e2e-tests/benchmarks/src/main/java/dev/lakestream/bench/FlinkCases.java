package dev.lakestream.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.flink.LakestreamSink;
import dev.lakestream.flink.LakestreamSource;
import dev.lakestream.flink.OffsetsInitializer;
import dev.lakestream.materialize.MaterializeJob;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Writes, reads, compacts and replays with Flink. It leaves a WAL stream and compacted ones for
 * Spark.
 */
public final class FlinkCases {
  static final String WAL_STREAM = "wal";

  // Tasks run in this JVM, and share the events through it.
  private static final AtomicReference<EventFile> EVENTS = new AtomicReference<>();
  private static final String DIGEST = "digest";

  private final String warehouse;
  private final int records;

  private FlinkCases(String warehouse, int records) {
    this.warehouse = warehouse;
    this.records = records;
  }

  /** Takes a scratch folder and the number of records. */
  public static void main(String[] args) throws Exception {
    int records = Integer.parseInt(args[1]);
    EVENTS.set(new EventFile(Path.of(args[0], "events"), records));
    new FlinkCases(Path.of(args[0], "warehouse").toString(), records).run();
    System.exit(0);
  }

  static String stream(int run) {
    return "run" + run;
  }

  private void run() throws Exception {
    try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", warehouse))) {
      Stream.concat(
              Stream.of(WAL_STREAM), IntStream.range(0, Meter.RUNS).mapToObj(FlinkCases::stream))
          .forEach(
              name ->
                  catalog.createStream(
                      StreamId.parse(name), Orders.COLUMNS, Map.of("partitions", "8")));
    }
    Meter.measure("Flink write", records, run -> write(stream(run)));
    Meter.measure("Flink read, WAL", records, run -> read(stream(run)));
    long walBytes = bytesUnder("wal") / Meter.RUNS;
    Meter.measure("compaction", records, run -> compact(stream(run)));
    Meter.measure("Flink read, Parquet", records, run -> read(stream(run)));
    write(WAL_STREAM);
    System.err.printf(
        Locale.ROOT,
        "Events: %d MB as JSON, %d MB as WAL objects, %d MB as a table.%n",
        events().size() / 1_000_000,
        walBytes / 1_000_000,
        bytesUnder("tables") / Meter.RUNS / 1_000_000);
  }

  private void write(String stream) throws Exception {
    StreamExecutionEnvironment flink = flink().enableCheckpointing(1000);
    flink
        .fromSequence(0, records - 1)
        .map(
            number -> events().get(number.intValue()),
            PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
        .sinkTo(
            LakestreamSink.<byte[]>builder()
                .setWarehouse(warehouse)
                .setStream(stream)
                .setValueSerializationSchema(event -> event)
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .build());
    flink.execute();
  }

  private void read(String stream) throws Exception {
    StreamExecutionEnvironment flink = flink();
    LakestreamSource<byte[]> source =
        LakestreamSource.<byte[]>builder()
            .setWarehouse(warehouse)
            .setStreams(stream)
            .setBounded(OffsetsInitializer.latest())
            .setValueOnlyDeserializer(new Bytes())
            .build();
    flink
        .fromSource(source, WatermarkStrategy.noWatermarks(), stream)
        .map(new Digest())
        .sinkTo(new DiscardingSink<>());
    Meter.check(
        "The records' digest", events().digest(), flink.execute().getAccumulatorResult(DIGEST));
  }

  private void compact(String stream) throws Exception {
    MaterializeJob.parse("--once", "--warehouse", warehouse, "--streams", "default." + stream)
        .run(flink(), new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
  }

  private long bytesUnder(String folder) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(warehouse, folder))) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }

  private static EventFile events() {
    return requireNonNull(EVENTS.get());
  }

  private static StreamExecutionEnvironment flink() {
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "rest.bind-port",
                "0",
                "pipeline.object-reuse",
                "true",
                "restart-strategy.type",
                "none"));
    Stream.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")
        .forEach(key -> settings.put(key, "127.0.0.1"));
    return StreamExecutionEnvironment.createLocalEnvironment(2, Configuration.fromMap(settings));
  }

  private static final class Bytes extends AbstractDeserializationSchema<byte[]> {
    @Override
    public byte[] deserialize(byte[] value) {
      return value;
    }
  }

  private static final class Digest extends RichMapFunction<byte[], byte[]> {
    private final LongCounter sum = new LongCounter();

    @Override
    public void open(OpenContext context) {
      getRuntimeContext().addAccumulator(DIGEST, sum);
    }

    @Override
    public byte[] map(byte[] event) {
      sum.add(EventFile.digest(event));
      return event;
    }
  }
}
