package dev.lakestream.programs;

import static java.util.stream.Collectors.joining;

import dev.lakestream.materialize.MaterializeJob;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;

/**
 * Runs SQL and materialization jobs in one JVM, and prints the queries' rows as JSON. The file's
 * steps end in a semicolon and a line break. One that starts with {@code --once} is a job's
 * arguments.
 */
public final class FlinkSteps {
  public static void main(String[] args) throws Exception {
    TableEnvironment flink = LoopbackFlink.batchSql();
    for (String step : Files.readString(Path.of(args[0])).strip().split(";(\n+|$)", 0)) {
      if (step.startsWith("--once")) {
        MaterializeJob.parse(step.split(" ", -1)).run(LoopbackFlink.streaming(), System.err);
        continue;
      }
      TableResult result = flink.executeSql(step);
      if (step.startsWith("SELECT")) {
        result.collect().forEachRemaining(row -> System.out.println(json(row)));
      } else {
        result.await();
      }
    }
    System.exit(0);
  }

  /** For numbers, and text that needs no escaping. */
  private static String json(Row row) {
    return row.getFieldNames(true).stream()
        .map(
            name ->
                (row.getField(name) instanceof String ? "\"%s\":\"%s\"" : "\"%s\":%s")
                    .formatted(name, row.getField(name)))
        .collect(joining(",", "{", "}"));
  }
}
