package dev.lakestream.parity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.flink.LocalFlink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Flink SQL as a user of the Kafka connector wrote it. Its first line lists the topics it needs.
 */
record Script(String text) {
  private static final String KAFKA_ADDRESS = "'properties.bootstrap.servers' = 'broker:9092'";

  static Script load(String name) throws IOException {
    return new Script(Files.readString(Path.of("src/test/resources/scripts", name + ".sql")));
  }

  /** From each topic's name to its partition count. */
  Map<String, Integer> topics() {
    return Pattern.compile("(\\S+)\\((\\d+)\\)")
        .matcher(text.lines().findFirst().orElseThrow())
        .results()
        .collect(
            Collectors.toMap(topic -> topic.group(1), topic -> Integer.valueOf(topic.group(2))));
  }

  Script onKafka(String address) {
    return new Script(text.replace("broker:9092", address));
  }

  /** All that a user has to change: the connector's name and the address. */
  Script onLakestream(Path warehouse) {
    return new Script(
        text.replaceAll("'connector' = '(upsert-)?kafka'", "'connector' = 'lakestream'")
            .replace(KAFKA_ADDRESS, "'warehouse' = '" + warehouse + "'"));
  }

  Script withoutWrites() {
    return new Script(
        statements().stream()
            .filter(statement -> !statement.contains("INSERT INTO"))
            .collect(Collectors.joining(";\n\n")));
  }

  /** From each query to the rows that its changelog ends with, sorted. */
  Map<String, List<String>> run() {
    TableEnvironment tables = LocalFlink.tables(LocalFlink.streaming());
    // One writer, so that offsets are the same in every run.
    tables.getConfig().set("parallelism.default", "1");
    Map<String, List<String>> results = new LinkedHashMap<>();
    for (String statement : statements()) {
      if (statement.startsWith("SELECT")) {
        results.put(statement, outcome(LocalFlink.rows(tables, statement)));
      } else {
        LocalFlink.run(tables, statement);
      }
    }
    return results;
  }

  private List<String> statements() {
    return Pattern.compile(";\n\n|;\n$")
        .splitAsStream(text.replaceAll("(?m)^--.*\n", ""))
        .map(String::strip)
        .toList();
  }

  private static List<String> outcome(List<Row> changelog) {
    List<String> rows = new ArrayList<>();
    for (Row change : changelog) {
      boolean adds = change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER;
      change.setKind(RowKind.INSERT);
      if (adds) {
        rows.add(change.toString());
      } else {
        assertThat(rows.remove(change.toString()))
            .as("%s is retracted from %s", change, rows)
            .isTrue();
      }
    }
    return rows.stream().sorted().toList();
  }
}
