package dev.lakestream.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

/** What the tests of SQL reads share. */
abstract class SqlTest extends LakeTest {
  /** The DDL of a table outside the catalog. */
  String table(String name, String columns, String options) {
    return "CREATE TEMPORARY TABLE %s (%s) WITH ('connector'='lakestream', 'warehouse'='%s', %s)"
        .formatted(name, columns, lake.folder, options);
  }

  void createRaw(String stream) {
    lake.create(stream, "bytes BYTES", Map.of("partitions", "1", "format", "raw"));
  }

  /** A null value makes a tombstone. */
  static Message keyed(String key, String value) {
    return Message.of(
        key == null ? null : key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8));
  }

  /** Runs queries of one column in one job, and gives each one's values as sorted text. */
  static List<List<String>> each(TableEnvironment tables, List<String> queries) {
    String union =
        IntStream.range(0, queries.size())
            .mapToObj(
                i -> "SELECT %d, CAST(v AS STRING) FROM (%s) q(v)".formatted(i, queries.get(i)))
            .collect(Collectors.joining(" UNION ALL "));
    List<List<String>> results = new ArrayList<>();
    queries.forEach(query -> results.add(new ArrayList<>()));
    for (Row row : LocalFlink.rows(tables, union)) {
      results.get(row.<Integer>getFieldAs(0)).add(String.valueOf(row.getField(1)));
    }
    results.forEach(values -> values.sort(null));
    return results;
  }

  static List<List<String>> each(TableEnvironment tables, String... queries) {
    return each(tables, List.of(queries));
  }

  /** The scan's line in the optimized plan. */
  static String scanOf(TableEnvironment tables, String query) {
    return tables
        .explainSql(query)
        .lines()
        .filter(line -> line.contains("TableSourceScan("))
        .reduce((earlier, later) -> later)
        .orElseThrow();
  }
}
