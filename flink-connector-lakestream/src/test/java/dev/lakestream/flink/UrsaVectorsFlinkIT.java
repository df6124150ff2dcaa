package dev.lakestream.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.testing.UrsaCluster;
import dev.lakestream.testing.UrsaVectors;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class UrsaVectorsFlinkIT {
  @Test
  void everyRecordReadsBackAtEveryStage() {
    UrsaVectors vectors = UrsaVectors.assumePresent();
    try (UrsaCluster cluster = new UrsaCluster()) {
      TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
      vectors.replay(
          cluster,
          stage -> {
            List<String> queries = new ArrayList<>();
            for (String topic : vectors.topics().keySet()) {
              String table = "t" + queries.size();
              LocalFlink.run(
                  tables,
                  """
                  CREATE TEMPORARY TABLE IF NOT EXISTS %s (
                    topic STRING METADATA, `partition` INT METADATA, `offset` BIGINT METADATA,
                    `timestamp` TIMESTAMP_LTZ(3) METADATA, `timestamp-type` STRING METADATA,
                    `key` BYTES METADATA, `value` BYTES, headers MAP<STRING, BYTES> METADATA
                  ) WITH ('connector' = 'lakestream', 'stream' = 'default.%s', 'format' = 'raw', %s)
                  """
                      .formatted(table, topic, AttachedIT.sql(cluster.options())));
              queries.add("SELECT * FROM " + table);
            }
            assertThat(
                    LocalFlink.rows(tables, String.join(" UNION ALL ", queries)).stream()
                        .map(UrsaVectorsFlinkIT::line))
                .as(stage)
                .containsExactlyInAnyOrderElementsOf(
                    vectors.expected(UrsaVectorsFlinkIT::asInAMap));
          });
    }
  }

  private static String line(Row row) {
    List<Header> headers = new ArrayList<>();
    row.<Map<String, byte[]>>getFieldAs(7)
        .forEach((key, value) -> headers.add(new Header(key, value)));
    return UrsaVectors.line(
        StreamId.parse(row.getFieldAs(0)).name(),
        row.getFieldAs(1),
        row.getFieldAs(2),
        row.<Instant>getFieldAs(3).toEpochMilli(),
        row.getField(4).equals("LogAppendTime"),
        row.getFieldAs(5),
        row.getFieldAs(6),
        asInAMap(headers));
  }

  /** The last of each key, sorted. */
  private static List<Header> asInAMap(List<Header> headers) {
    Map<String, Header> byKey = new TreeMap<>();
    headers.forEach(header -> byKey.put(header.key(), header));
    return List.copyOf(byKey.values());
  }
}
