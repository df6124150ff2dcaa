package dev.lakestream.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.testing.UrsaCluster;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

class AttachedIT {
  static String sql(Map<String, String> options) {
    return options.entrySet().stream()
        .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
        .collect(Collectors.joining(", "));
  }

  @Test
  void aTopicIsListedWrittenAndReadWithDeclaredColumnsButNotChanged() {
    try (UrsaCluster cluster = new UrsaCluster()) {
      cluster.createTopic("orders", "A".repeat(22), List.of(4L, 5L), Map.of());
      TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
      LocalFlink.run(
          tables,
          "CREATE CATALOG ufk WITH ('type' = 'lakestream', " + sql(cluster.options()) + ")",
          "CREATE TABLE typed (id INT, name STRING) WITH ('connector' = 'lakestream', 'stream' = 'orders', 'format' = 'json', "
              + sql(cluster.options())
              + ")",
          "INSERT INTO typed VALUES (1, 'a'), (2, 'b')");

      assertThat(LocalFlink.lines(tables, "SELECT * FROM typed"))
          .containsExactlyInAnyOrder("+I[1, a]", "+I[2, b]");
      assertThat(LocalFlink.lines(tables, "SHOW TABLES IN ufk.`default`"))
          .containsExactly("+I[orders]");

      LocalFlink.run(tables, "INSERT INTO ufk.`default`.orders VALUES (CAST(NULL AS BYTES))");
      assertThat(
              LocalFlink.lines(tables, "SELECT count(*), count(`value`) FROM ufk.`default`.orders"))
          .containsExactly("+I[3, 2]");
      for (String change :
          List.of(
              "DROP TABLE ufk.`default`.orders",
              "CREATE TABLE ufk.`default`.more (id INT)",
              "INSERT INTO typed /*+ OPTIONS('sink.delivery-guarantee' = 'exactly-once') */ VALUES (3, 'c')",
              "SELECT * FROM typed /*+ OPTIONS('cursor' = 'mine') */")) {
        assertThatThrownBy(() -> LocalFlink.run(tables, change), change)
            .hasStackTraceContaining("attached ");
      }
      tables.getCatalog("ufk").orElseThrow().close();
    }
  }
}
