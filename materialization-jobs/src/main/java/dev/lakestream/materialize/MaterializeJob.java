package dev.lakestream.materialize;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseArguments;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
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
        "Compacts streams into their tables, merges small files, applies retention, and cleans up.")
public final class MaterializeJob {
  private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(5);
  private static final String GRACE_PERIOD = "--grace-period";
  private static final int RESTARTS_OF_ONE_PASS = 3;

  @Option(
      names = "--once",
      description = "Compact all that is there, merge, apply retention, clean once, and end.")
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

  @Mixin private WarehouseArguments warehouseArguments = new WarehouseArguments();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  private boolean help;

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
    try (Warehouse warehouse = Warehouse.open(config)) {
      List<StreamDescriptor> found = matching.find(warehouse);
      warehouse.checkCanMaterialize(found);
      if (found.isEmpty()) {
        reportNoStreams(config, out);
      }
      Scope scope = once ? Scope.Backlog.of(warehouse, found) : matching;
      configure(environment);
      define(environment, config, scope, grace);
      try (ProgressPrinter progress = new ProgressPrinter(config, scope, out)) {
        boolean detached =
            environment.execute("Lakestream materialization of " + config)
                instanceof DetachedJobExecutionResult;
        if (once && !detached) {
          progress.printSummary();
        }
      }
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
    environment.configure(settings);
  }

  private static void define(
      StreamExecutionEnvironment environment, WarehouseConfig config, Scope scope, Duration grace) {
    environment
        .fromSource(
            new CompactionSource(config, scope),
            WatermarkStrategy.noWatermarks(),
            "Compact",
            PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
        .uid("lakestream-compact")
        .transform("Commit", Types.VOID, new CommitOperator(config, scope, grace))
        .uid("lakestream-commit")
        .forceNonParallel();
  }
}
