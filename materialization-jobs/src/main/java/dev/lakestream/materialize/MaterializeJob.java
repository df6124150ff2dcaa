package dev.lakestream.materialize;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseArguments;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.ProgressPrinter;
import dev.lakestream.materialize.internal.Topology;
import dev.lakestream.materialize.internal.copy.CopyFile;
import dev.lakestream.materialize.internal.copy.operator.CopyOperator;
import dev.lakestream.materialize.internal.run.Scope;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.DetachedJobExecutionResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Submits the materialization job. Its fields are its command line. */
@Command(
    name = "materialize",
    sortOptions = false,
    description =
        "Compacts streams into their tables, merges small files, applies retention, keeps their copies, and cleans up.")
public final class MaterializeJob {
  private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(5);
  private static final String GRACE_PERIOD = "--grace-period";
  private static final int RESTARTS_OF_ONE_PASS = 3;

  @Option(
      names = "--once",
      description =
          "Compact all that is there, merge, apply retention, clean once, bring the copies up to date, and end.")
  private boolean once;

  @Option(
      names = "--streams",
      paramLabel = "REGEX",
      description = "Only the streams whose whole namespace.name matches. Default: all")
  private @Nullable Pattern streams;

  @Option(
      names = GRACE_PERIOD,
      paramLabel = "DURATION",
      description = "How long an object that nothing needs is kept. Default: 1 h. At least 15 min")
  private @Nullable String gracePeriod;

  @Option(
      names = "--copies",
      paramLabel = "FILE",
      description = "The connections of copies' targets, and the copies of an attached cluster.")
  private @Nullable Path copies;

  @Option(
      names = "--target-jar",
      paramLabel = "JAR",
      description = "A jar with more targets for copies. May be repeated.")
  private List<Path> targetJars = new ArrayList<>();

  @Mixin private WarehouseArguments warehouseArguments = new WarehouseArguments();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  private boolean help;

  private MaterializeJob() {}

  /** The entry point for {@code flink run}, which turns an exception into its exit code. */
  public static void main(String[] args) throws Exception {
    MaterializeJob job = parse(args);
    if (job.help) {
      CommandLine.usage(job, System.out);
    } else {
      job.run(StreamExecutionEnvironment.getExecutionEnvironment(), System.err);
    }
  }

  /** The job that this command line asks for. */
  public static MaterializeJob parse(String... args) {
    MaterializeJob job = new MaterializeJob();
    new CommandLine(job).setExpandAtFiles(false).parseArgs(args);
    return job;
  }

  /** Submits the job and, unless the environment is detached, prints its progress until it ends. */
  public void run(StreamExecutionEnvironment environment, PrintStream out) throws Exception {
    WarehouseConfig config = warehouseArguments.toConfig();
    Duration grace = grace();
    Scope matching = new Scope.Matching(streams == null ? Pattern.compile(".*") : streams);
    CopyFile file = copies == null ? CopyFile.NONE : CopyFile.read(copies, config.isAttached());
    try (Warehouse warehouse = Warehouse.open(config)) {
      List<StreamDescriptor> found = matching.find(warehouse);
      if (config.isAttached()) {
        checkAttached(file);
      } else {
        warehouse.checkCanMaterialize(found);
      }
      if (found.isEmpty()) {
        reportNoStreams(config, out);
      }
      Scope scope = once ? Scope.Backlog.of(warehouse, found) : matching;
      configure(environment);
      new Topology(environment, config, scope, grace, file).define();
      try (ProgressPrinter progress =
          new ProgressPrinter(config, config.isAttached() ? new Scope.Nothing() : scope, out)) {
        JobExecutionResult result = environment.execute("Lakestream materialization of " + config);
        if (once && !(result instanceof DetachedJobExecutionResult)) {
          List<String> lines =
              Objects.requireNonNullElse(
                  result.getAccumulatorResult(CopyOperator.SUMMARY), List.of());
          progress.printSummary(found.size(), lines.stream().sorted().toList());
        }
      }
    }
  }

  private void checkAttached(CopyFile file) {
    if (!file.declaresCopies() || gracePeriod != null) {
      throw INVALID.error(
          "An attached cluster compacts and cleans its own streams, so the job can only keep copies of them. Declare some in a file, give it with --copies, and leave out %s.",
          GRACE_PERIOD);
    }
  }

  private Duration grace() {
    if (gracePeriod == null) {
      return Cleaner.DEFAULT_GRACE;
    }
    Duration grace =
        dev.lakestream.internal.option.Option.duration(GRACE_PERIOD, "")
            .get(Map.of(GRACE_PERIOD, gracePeriod));
    Cleaner.checkGrace(grace);
    return grace;
  }

  private void reportNoStreams(WarehouseConfig config, PrintStream out) {
    if (streams == null) {
      out.println("Warehouse " + config + " has no streams yet.");
    } else if (once) {
      throw INVALID.error(
          "No stream in warehouse %s matches --streams '%s'. It must match a whole namespace.name, as shop\\..* does.",
          config, streams);
    } else {
      out.println("No stream in warehouse " + config + " matches --streams '" + streams + "' yet.");
    }
  }

  private void configure(StreamExecutionEnvironment environment) {
    Configuration settings = new Configuration();
    if (environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        != RuntimeExecutionMode.STREAMING) {
      settings.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);
    }
    if (!environment.getCheckpointConfig().isCheckpointingEnabled()) {
      settings.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, CHECKPOINT_INTERVAL);
    }
    // With checkpoints on, Flink's default is to restart for ever.
    if (once
        && environment
            .getConfiguration()
            .getOptional(RestartStrategyOptions.RESTART_STRATEGY)
            .isEmpty()) {
      settings.set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay");
      settings.set(
          RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, RESTARTS_OF_ONE_PASS);
    }
    // No checkpoint completes while the last operators work off a backlog, and none is needed.
    if (once) {
      settings.set(CheckpointingOptions.TOLERABLE_FAILURE_NUMBER, Integer.MAX_VALUE);
    }
    if (!targetJars.isEmpty()) {
      List<String> jars =
          new ArrayList<>(
              environment.getConfiguration().getOptional(PipelineOptions.JARS).orElse(List.of()));
      targetJars.forEach(jar -> jars.add(addressOf(jar)));
      settings.set(PipelineOptions.JARS, jars);
    }
    environment.configure(settings);
  }

  private static String addressOf(Path jar) {
    if (!Files.isRegularFile(jar)) {
      throw INVALID.error("There is no file %s for --target-jar. Check its path.", jar);
    }
    return jar.toAbsolutePath().toUri().toString();
  }
}
