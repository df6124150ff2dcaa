package dev.lakestream.runner.flink;

import static dev.lakestream.runner.Quickstart.say;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseArguments;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.MaterializeJob;
import dev.lakestream.runner.Dialect;
import dev.lakestream.runner.Program;
import dev.lakestream.runner.Quickstart;
import dev.lakestream.runner.TablePrinter;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** The quickstart's first half: write, materialize, write more. */
@CommandLine.Command
final class QuickstartWriter implements Program.Command {
  @Mixin private WarehouseArguments arguments = new WarehouseArguments();

  @Override
  public void run(Writer out) throws Exception {
    WarehouseConfig config = arguments.toConfig();
    try (Warehouse warehouse = Warehouse.open(config);
        FlinkSession flink = new FlinkSession(config)) {
      StreamId stream = Quickstart.nextStream(warehouse);
      say(out, "Warehouse: " + config + "\n");

      say(
          out,
          String.format(
              Locale.ROOT,
              "1. Flink SQL writes %,d events to the new stream %s.",
              Quickstart.COMPACTED_EVENTS,
              stream));
      Quickstart.script("1-write.sql", Dialect.FLINK, stream).run(flink, new TablePrinter(out));

      say(
          out,
          "2. The materialization job compacts them into Parquet and commits that to Iceberg.");
      say(out, "   " + materialize(config, stream));

      say(
          out,
          String.format(
              Locale.ROOT,
              "3. Flink SQL writes %,d more, which stay in the write-ahead log.",
              Quickstart.ALL_EVENTS - Quickstart.COMPACTED_EVENTS));
      Quickstart.script("2-write-more.sql", Dialect.FLINK, stream)
          .run(flink, new TablePrinter(out));
    }
  }

  /** Returns the job's summary. */
  private static String materialize(WarehouseConfig config, StreamId stream) throws Exception {
    List<String> args =
        new ArrayList<>(List.of("--once", "--streams", Pattern.quote(stream.toString())));
    config.toOptions().forEach((key, value) -> args.add("--option=" + key + "=" + value));
    ByteArrayOutputStream progress = new ByteArrayOutputStream();
    MaterializeJob.parse(args.toArray(String[]::new))
        .run(EmbeddedFlink.streamEnvironment(), new PrintStream(progress, true, UTF_8));
    return progress.toString(UTF_8).lines().reduce((earlier, later) -> later).orElseThrow();
  }
}
