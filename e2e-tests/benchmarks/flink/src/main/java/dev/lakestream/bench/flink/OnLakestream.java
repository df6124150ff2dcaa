package dev.lakestream.bench.flink;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.bench.Calls;
import dev.lakestream.bench.Orders;
import dev.lakestream.bench.Target;
import dev.lakestream.flink.LakestreamPartitioner;
import dev.lakestream.flink.LakestreamSink;
import dev.lakestream.flink.LakestreamSinkBuilder;
import dev.lakestream.flink.LakestreamSource;
import dev.lakestream.flink.LakestreamSourceBuilder;
import dev.lakestream.flink.OffsetsInitializer;
import dev.lakestream.materialize.MaterializeJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.TableEnvironment;

/** The jobs on Lakestream's bundles, with default options. */
public final class OnLakestream extends FlinkJobs implements Calls.LakestreamFlink {
  public OnLakestream() throws Exception {}

  @Override
  Sink<byte[]> exactlyOnceSink(Target stream) {
    return sink(stream, DeliveryGuarantee.EXACTLY_ONCE).build();
  }

  @Override
  Sink<byte[]> atLeastOnceSink(Target stream) {
    return sink(stream, DeliveryGuarantee.AT_LEAST_ONCE).build();
  }

  @Override
  Source<byte[], ?, ?> endlessSource(Target stream) {
    return source(stream).build();
  }

  @Override
  Source<byte[], ?, ?> boundedSource(Target stream) {
    return source(stream).setBounded(OffsetsInitializer.latest()).build();
  }

  @Override
  String declare(TableEnvironment sql, Target stream) {
    Map<String, String> options = new HashMap<>(stream.options());
    options.put("type", "lakestream");
    sql.executeSql("CREATE CATALOG lake" + withClause(options));
    return "lake.`default`." + stream.name();
  }

  @Override
  public void materialize(Target stream) throws Exception {
    job(stream, "--once")
        .run(cluster.attached().enableCheckpointing(MATERIALIZE_CHECKPOINT_MILLIS), System.err);
  }

  @Override
  public void writeSpread(Target stream, long records) throws Exception {
    writeTo(
        sink(stream, DeliveryGuarantee.EXACTLY_ONCE)
            .setPartitioner(LakestreamPartitioner.roundRobin())
            .build(),
        records);
  }

  @Override
  public void setOption(Target stream, String key, String value) {
    try (StreamCatalog catalog = Lakestream.open(stream.options())) {
      catalog.setStreamOptions(StreamId.parse(stream.name()), Map.of(key, value));
    }
  }

  @Override
  public double[] measureAcknowledgements(Target stream, int records, int perSecond) {
    Latencies latencies = Latencies.start(records);
    Latencies.Sender sender = new Latencies.Sender(perSecond);
    try (StreamCatalog catalog = Lakestream.open(stream.options());
        StreamWriter writer = catalog.openWriter(StreamId.parse(stream.name()))) {
      for (int number = 0; number < records; number++) {
        int sent = number;
        // A failure shows when the writer is closed.
        var unused =
            writer.write(Message.of(sender.map((long) sent))).thenRun(() -> latencies.arrive(sent));
      }
    }
    return latencies.millis();
  }

  @Override
  public void startIdleSink(Target stream, Duration checkpoints) throws Exception {
    StreamExecutionEnvironment flink =
        cluster.detached().enableCheckpointing(checkpoints.toMillis());
    flink
        .fromSequence(0, Integer.MAX_VALUE)
        .filter(
            number -> {
              Thread.sleep(20);
              return number == 0;
            })
        .map(Orders::json, BYTES)
        .sinkTo(exactlyOnceSink(stream));
    flink.execute("idle sink");
  }

  @Override
  public void startSource(Target stream, Duration checkpoints) throws Exception {
    StreamExecutionEnvironment flink =
        cluster.detached().enableCheckpointing(checkpoints.toMillis());
    follow(flink, stream).sinkTo(new DiscardingSink<>());
    flink.execute("source");
  }

  @Override
  public void startMaterializing(Target stream) throws Exception {
    job(stream).run(cluster.detached(), System.err);
  }

  @Override
  public void stop() throws Exception {
    cluster.cancelRunningJob();
  }

  private static LakestreamSinkBuilder<byte[]> sink(Target stream, DeliveryGuarantee guarantee) {
    return LakestreamSink.<byte[]>builder()
        .setOptions(stream.options())
        .setStream(stream.name())
        .setValueSerializationSchema(new Bytes())
        .setDeliveryGuarantee(guarantee);
  }

  private static LakestreamSourceBuilder<byte[]> source(Target stream) {
    return LakestreamSource.<byte[]>builder()
        .setOptions(stream.options())
        .setStreams(stream.name())
        .setValueOnlyDeserializer(new Bytes());
  }

  private static MaterializeJob job(Target stream, String... flags) {
    List<String> arguments = new ArrayList<>(List.of(flags));
    stream.options().forEach((key, value) -> arguments.add("--option=" + key + "=" + value));
    return MaterializeJob.parse(arguments.toArray(String[]::new));
  }
}
