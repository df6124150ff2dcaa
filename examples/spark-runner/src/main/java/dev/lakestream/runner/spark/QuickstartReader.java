package dev.lakestream.runner.spark;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.runner.Quickstart.say;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseArguments;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.runner.Dialect;
import dev.lakestream.runner.Program;
import dev.lakestream.runner.Quickstart;
import dev.lakestream.runner.Result;
import dev.lakestream.runner.TablePrinter;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** The quickstart's second half: read the stream and its table, and check both. */
@CommandLine.Command
final class QuickstartReader implements Program.Command {
  @Mixin private WarehouseArguments arguments = new WarehouseArguments();

  private record Rows(List<String> columns, List<Result.Row> rows) {}

  @Override
  public void run(Writer out) throws IOException {
    WarehouseConfig config = arguments.toConfig();
    say(out, "4. Spark reads the stream, and the table through Iceberg's own catalog.");
    try (Warehouse warehouse = Warehouse.open(config);
        EmbeddedSpark spark = new EmbeddedSpark(config)) {
      StreamId stream = Quickstart.lastStream(warehouse);
      Rows counts = query(spark, "3-count.sql", stream);
      new TablePrinter(out).print(new Result(counts.columns(), counts.rows().iterator(), false));
      checkIds(counts, "stream", Quickstart.ALL_EVENTS);
      checkIds(counts, "Iceberg table", Quickstart.COMPACTED_EVENTS);
      say(out, "   OK: the stream has every event, and the table has the compacted ones.");

      List<String> tableFiles =
          query(spark, "4-files.sql", stream).rows().stream()
              .map(row -> String.valueOf(row.values().get(0)))
              .sorted()
              .toList();
      List<String> streamFiles = indexedFiles(warehouse, stream);
      if (tableFiles.isEmpty() || !tableFiles.equals(streamFiles)) {
        throw DATA_LOSS.error(
            "The index of stream %s names the files %s, but its Iceberg table has %s.",
            stream, streamFiles, tableFiles);
      }
      say(
          out,
          "   OK: there is no second copy. The stream's index and the table name the same files:");
      for (String file : tableFiles) {
        say(out, "       " + file.substring(file.lastIndexOf('/') + 1));
      }
    }
    Path script = Quickstart.sqlFolder().resolve("load-json-lines.sql");
    Path here = Path.of("").toAbsolutePath();
    say(out, "\nTo load your own JSON Lines file, set its path and columns in a copy of");
    say(out, "  " + (script.startsWith(here) ? here.relativize(script) : script));
    say(out, "and run that with: ./lakestream flink-sql FILE");
  }

  private static Rows query(EmbeddedSpark spark, String script, StreamId stream) {
    Rows all = new Rows(new ArrayList<>(), new ArrayList<>());
    Quickstart.script(script, Dialect.SPARK, stream)
        .run(
            spark,
            result -> {
              all.columns().addAll(result.columns());
              result.rows().forEachRemaining(all.rows()::add);
            });
    return all;
  }

  /** The source must have the ids from 1 to {@code events}, once each. */
  private static void checkIds(Rows counts, String source, long events) {
    List<Object> expected = List.of(source, events, events, 1L, events);
    if (counts.rows().stream()
        .noneMatch(row -> row.values().subList(0, expected.size()).equals(expected))) {
      throw DATA_LOSS.error(
          "The %s should have the events 1 to %d once each, and does not. See the counts above.",
          source, events);
    }
  }

  private static List<String> indexedFiles(Warehouse warehouse, StreamId stream) {
    return warehouse.streams().load(stream).logs().stream()
        .flatMap(log -> new LogIndex(warehouse.storage(), log).records(0, LogIndex.UNBOUNDED))
        .filter(record -> record.compacted() != null)
        .map(record -> warehouse.storage().objects().uri(record.location()))
        .sorted()
        .toList();
  }
}
