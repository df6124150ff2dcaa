package dev.lakestream.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;

/**
 * The U.S. Geological Survey's feed of all earthquakes from 2018-01-31 to 2018-02-07, one GeoJSON
 * feature a line, in the gzipped file that the system property {@code earthquakes} names.
 */
final class Earthquakes {
  static final int COUNT = 1707;
  static final String COLUMNS =
      """
      `type` STRING,
      `properties` ROW<mag DECIMAL(4,2), place STRING, `time` BIGINT, felt INT, alert STRING,
        sig INT, net STRING, nst INT, rms DOUBLE>,
      geometry ROW<`type` STRING, coordinates ARRAY<DOUBLE>>,
      id STRING
      """;

  private static final String TOTALS =
      """
      {"ids":1707,"sig":104666,"mag":2616.39,"least_mag":-0.8,"greatest_mag":6.4,"no_alert":1695,
       "no_felt":1580,"no_nst":465,"no_rms":5,"felt":2887,"first_time":1517363399650,"last_time":1517966773840}
      """;
  private static final String BY_NET =
      "{ak=297, ci=386, hv=46, mb=28, nc=370, nm=5, nn=260, pr=62, se=1, us=168, uu=33, uw=51}";
  private static final List<Integer> BY_DAY = List.of(198, 231, 242, 259, 301, 249, 213, 14);

  private Earthquakes() {}

  /** Skips the calling test if the file is not there. */
  static Path file() {
    String name = System.getProperty("earthquakes", "");
    assumeTrue(!name.isEmpty(), "Set -Dearthquakes to the USGS feed's usgs-earthquakes.jsonl.gz");
    return Path.of(name);
  }

  static List<String> lines() throws IOException {
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file()))) {
      return new String(in.readAllBytes(), UTF_8).lines().toList();
    }
  }

  /** Queries, valid in Flink and Spark, whose rows {@link #assertFacts} checks. */
  static String queries(String table) {
    return """
        SELECT 'TABLE' AS `source`, count(DISTINCT id) AS ids, sum(q.`properties`.sig) AS sig,
          sum(q.`properties`.mag) AS mag, min(q.`properties`.mag) AS least_mag, max(q.`properties`.mag) AS greatest_mag,
          count(*) - count(q.`properties`.alert) AS no_alert, count(*) - count(q.`properties`.felt) AS no_felt,
          count(*) - count(q.`properties`.nst) AS no_nst, count(*) - count(q.`properties`.rms) AS no_rms,
          sum(q.`properties`.felt) AS felt, min(q.`properties`.`time`) AS first_time, max(q.`properties`.`time`) AS last_time
        FROM TABLE q;
        SELECT 'TABLE' AS `source`, net, utc_day, count(*) AS quakes
        FROM (SELECT q.`properties`.net AS net, CAST(floor(q.`properties`.`time` / 86400000) AS INT) AS utc_day FROM TABLE q) d
        GROUP BY net, utc_day;
        """
        .replace("TABLE", table);
  }

  static void assertFacts(String table, List<JsonNode> rows) {
    List<JsonNode> own =
        rows.stream().filter(row -> row.path("source").asText().equals(table)).toList();
    assertThat(own).as("rows from %s", table).isNotEmpty();
    for (Map.Entry<String, JsonNode> fact : Command.json(TOTALS).properties()) {
      assertThat(own.get(0).required(fact.getKey()).decimalValue())
          .as("%s of %s", fact.getKey(), table)
          .isEqualByComparingTo(fact.getValue().decimalValue());
    }
    assertThat(countBy("net", own)).hasToString(BY_NET);
    assertThat(countBy("utc_day", own).values()).containsExactlyElementsOf(BY_DAY);
  }

  private static Map<String, Integer> countBy(String column, List<JsonNode> rows) {
    return rows.stream()
        .skip(1)
        .collect(
            Collectors.groupingBy(
                row -> row.get(column).asText(),
                TreeMap::new,
                Collectors.summingInt(row -> row.get("quakes").asInt())));
  }
}
