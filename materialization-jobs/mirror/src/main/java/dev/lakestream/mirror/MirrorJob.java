package dev.lakestream.mirror;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseArguments;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.mirror.internal.KafkaSettings;
import dev.lakestream.mirror.internal.MirrorSettings;
import dev.lakestream.mirror.internal.StreamTemplate;
import dev.lakestream.mirror.internal.Topology;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.DetachedJobExecutionResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Submits the mirror job. Its fields are its command line. */
@Command(
    name = "mirror",
    sortOptions = false,
    showDefaultValues = true,
    description =
        "Copies Kafka topics into streams, exactly once, and their consumer groups' positions into cursors.")
public final class MirrorJob {
  private static final String COMMIT_INTERVAL = "--commit-interval";
  private static final String DISCOVERY_INTERVAL = "--discovery-interval";
  private static final String RETRY_FOR = "--retry-for";

  @Option(
      names = "--bootstrap-servers",
      paramLabel = "HOST:PORT",
      description = "The Kafka cluster. Required, unless its settings have bootstrap.servers.")
  private @Nullable String bootstrapServers;

  @Option(
      names = "--topics",
      paramLabel = "REGEX",
      required = true,
      description = "Required. The topics whose whole name matches, now and later.")
  private Pattern topics = Pattern.compile("");

  @Option(
      names = "--once",
      description = "Copy what is there, translate the groups' positions, and end.")
  private boolean once;

  @Option(
      names = "--namespace",
      paramLabel = "NAME",
      description = "The namespace of the streams. It is created if need be.")
  private String namespace = StreamId.DEFAULT_NAMESPACE;

  @Option(
      names = "--rename",
      paramLabel = "TOPIC=NAME",
      description = "Another name for a topic's stream. May be repeated.")
  private Map<String, String> renames = new HashMap<>();

  @Option(
      names = "--stream-option",
      paramLabel = "KEY=VALUE",
      description = "An option of the streams that the job creates. May be repeated.")
  private Map<String, String> streamOptions = new HashMap<>();

  @Option(
      names = "--groups",
      paramLabel = "REGEX",
      description = "The consumer groups whose whole name matches get cursors. Empty for none.")
  private Pattern groups = Pattern.compile(".*");

  @Option(
      names = "--kafka-config",
      paramLabel = "FILE",
      description = "A properties file with settings for Kafka's clients.")
  private @Nullable Path kafkaFile;

  // Not a map, since picocli's error for a malformed pair would show it.
  @Option(
      names = "--kafka-option",
      paramLabel = "KEY=VALUE",
      description = "One such setting, which overrides the file. May be repeated.")
  private List<String> kafkaOptions = new ArrayList<>();

  @Option(
      names = COMMIT_INTERVAL,
      paramLabel = "DURATION",
      description = "How often copied records become visible. A backlog commits sooner.")
  private String commitInterval = "5 s";

  @Option(
      names = DISCOVERY_INTERVAL,
      paramLabel = "DURATION",
      description = "How often to look for topics and partitions, and to move cursors.")
  private String discoveryInterval = "10 s";

  @Option(
      names = RETRY_FOR,
      paramLabel = "DURATION",
      description = "How long to try again while Kafka or a store is down, before the job fails.")
  private String retryFor = "10 min";

  @Option(
      names = "--skip-deleted",
      description = "Count offsets that Kafka deleted before they were copied, and go on.")
  private boolean skipDeleted;

  @Option(
      names = "--skip-invalid",
      description = "Count records that no stream can hold, and go on.")
  private boolean skipInvalid;

  @Mixin private WarehouseArguments warehouseArguments = new WarehouseArguments();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  private boolean help;

  MirrorJob() {}

  /** The entry point for {@code flink run}, which turns an exception into its exit code. */
  public static void main(String[] args) throws Exception {
    MirrorJob job = parse(args);
    if (job.help) {
      CommandLine.usage(new MirrorJob(), System.out);
    } else {
      job.run(StreamExecutionEnvironment.getExecutionEnvironment(), System.err);
    }
  }

  /** The job that this command line asks for. */
  public static MirrorJob parse(String... args) {
    MirrorJob job = new MirrorJob();
    new CommandLine(job).setExpandAtFiles(false).parseArgs(args);
    return job;
  }

  /** Submits the job and, unless the environment is detached, waits until it ends. */
  public void run(StreamExecutionEnvironment environment, PrintStream out) throws Exception {
    MirrorSettings settings = settings();
    // A wrong address fails here, and not in a detached job.
    Warehouse.open(settings.warehouse()).close();
    Topology.define(environment, settings);
    String what =
        "topics '%s' of %s into namespace %s of %s"
            .formatted(topics, settings.kafka(), namespace, settings.warehouse());
    out.println("Mirroring " + what + ".");
    JobExecutionResult result = environment.execute("Lakestream mirror of " + what);
    if (once && !(result instanceof DetachedJobExecutionResult)) {
      out.println(Topology.summarize(result));
    }
  }

  MirrorSettings settings() {
    WarehouseConfig warehouse = warehouseArguments.toConfig();
    if (warehouse.isAttached()) {
      throw INVALID.error(
          "Cannot mirror into %s: it is an attached cluster, which takes no exactly-once writes and no cursors. Give a warehouse of your own.",
          warehouse);
    }
    return new MirrorSettings(
        warehouse,
        KafkaSettings.of(bootstrapServers, kafkaFile, kafkaOptions),
        topics,
        groups,
        new StreamTemplate(namespace, renames, streamOptions),
        once,
        interval(COMMIT_INTERVAL, commitInterval),
        interval(DISCOVERY_INTERVAL, discoveryInterval),
        duration(RETRY_FOR, retryFor),
        skipDeleted,
        skipInvalid);
  }

  private static Duration interval(String option, String text) {
    Duration interval = duration(option, text);
    if (interval.isZero()) {
      throw INVALID.error("Cannot set option '%s' to '%s'. It must be above 0.", option, text);
    }
    return interval;
  }

  private static Duration duration(String option, String text) {
    return dev.lakestream.internal.option.Option.duration(option, "").get(Map.of(option, text));
  }
}
