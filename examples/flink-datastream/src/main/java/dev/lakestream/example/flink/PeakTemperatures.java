package dev.lakestream.example.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.flink.LakestreamSink;
import dev.lakestream.flink.LakestreamSource;
import dev.lakestream.flink.OffsetsInitializer;
import java.io.PrintStream;
import java.nio.file.Files;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.formats.json.JsonDeserializationSchema;
import org.apache.flink.formats.json.JsonSerializationSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/**
 * Finds each sensor's hottest reading of each minute, and writes it exactly once: to {@code
 * plant.alerts} if it is too hot, and otherwise to {@code plant.peaks}.
 */
public final class PeakTemperatures {
  private static final int TOO_HOT = 80;

  private PeakTemperatures() {}

  /** A row of all three streams. */
  public record Reading(String sensor, int celsius) {}

  /**
   * The one argument, if given, is the folder of a warehouse that has no namespace {@code plant}.
   */
  public static void main(String[] args) throws Exception {
    String warehouse = args.length > 0 ? args[0] : Files.createTempDirectory("plant").toString();
    System.out.println("Warehouse: " + warehouse);
    run(warehouse, System.out);
  }

  static void run(String warehouse, PrintStream out) throws Exception {
    SamplePlant.createAndFill(warehouse);

    LakestreamSource<Reading> readings =
        LakestreamSource.<Reading>builder()
            .setWarehouse(warehouse)
            .setStreams("plant.readings")
            // Without this line the job would follow the stream for ever.
            .setBounded(OffsetsInitializer.latest())
            .setValueOnlyDeserializer(new JsonDeserializationSchema<>(Reading.class))
            .build();
    LakestreamSink<Reading> peaksOrAlerts =
        LakestreamSink.<Reading>builder()
            .setWarehouse(warehouse)
            .setStreamSelector(peak -> peak.celsius() >= TOO_HOT ? "plant.alerts" : "plant.peaks")
            .setKeySerializationSchema(peak -> peak.sensor().getBytes(UTF_8))
            .setValueSerializationSchema(new JsonSerializationSchema<Reading>())
            .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .build();

    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.getExecutionEnvironment(onLoopback());
    flink.setParallelism(2);
    flink.enableCheckpointing(1000);
    flink
        // Event time is each record's timestamp, and each partition has a watermark of its own.
        .fromSource(
            readings,
            WatermarkStrategy.forBoundedOutOfOrderness(Duration.ofSeconds(30)),
            "readings")
        .uid("readings")
        .keyBy(Reading::sensor)
        .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
        .reduce((first, second) -> first.celsius() >= second.celsius() ? first : second)
        .uid("peaks")
        .sinkTo(peaksOrAlerts)
        .uid("peaks-or-alerts");
    flink.execute("Peak temperatures");

    SamplePlant.printResults(warehouse, out);
  }

  /** An embedded Flink would otherwise listen on every address. */
  private static Configuration onLoopback() {
    return new Configuration()
        .set(RestOptions.BIND_ADDRESS, "localhost")
        .set(JobManagerOptions.BIND_HOST, "localhost")
        .set(TaskManagerOptions.BIND_HOST, "localhost");
  }
}
