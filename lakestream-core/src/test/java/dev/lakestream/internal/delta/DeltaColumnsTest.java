package dev.lakestream.internal.delta;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.actions.Protocol;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeltaColumnsTest extends DeltaFixture {
  @Test
  void everyTypeReadsBackUnderTheOldestProtocol() {
    create(
        "b BOOLEAN, tiny TINYINT, f FLOAT, narrow DECIMAL(5,2), wide DECIMAL(30,2), d DATE, t TIME(3), at TIMESTAMP_LTZ(6), bytes BYTES, lines ARRAY<ROW<sku STRING NOT NULL, tags MAP<INT, DOUBLE>>>");
    compact(
        """
        {"b":true,"tiny":-3,"f":0.5,"narrow":1.25,"wide":-123456789012345678901234.5,"d":"1970-01-03",
         "t":"00:00:01","at":"1970-01-01 00:00:00.000007Z","bytes":"AQI=",
         "lines":[{"sku":"tea","tags":{"1":2.5}}]}""");

    KernelReader table = read();
    Map.of(
            "b",
            true,
            "tiny",
            -3,
            "f",
            0.5f,
            "narrow",
            new BigDecimal("1.25"),
            "wide",
            new BigDecimal("-123456789012345678901234.50"),
            "d",
            2,
            "t",
            1_000_000L,
            "at",
            7L,
            "bytes",
            new byte[] {1, 2},
            "lines",
            List.of(List.of("tea", Map.of(1, 2.5))))
        .forEach((name, value) -> assertThat(table.column(name)).as(name).containsExactly(value));
    assertThat(table.snapshot().getProtocol()).isEqualTo(new Protocol(1, 2));
  }

  @Test
  void aTimestampWithoutZoneNeedsItsFeatureAtAnyDepth() {
    create("times ARRAY<TIMESTAMP(3)>");
    compact("{\"times\":[\"1970-01-01 00:00:01\"]}");
    assertThat(read().column("times")).containsExactly(List.of(1_000_000L));
    assertThat(read().snapshot().getProtocol().getReaderFeatures()).containsExactly("timestampNtz");
  }

  @Test
  void aNameWithASpaceNeedsColumnMapping() {
    create("`unit price` INT, r ROW<`a=b` INT>");
    compact("{\"unit price\":1,\"r\":{\"a=b\":2}}");
    assertThat(read().column("unit price")).containsExactly(1);
    assertThat(read().column("r")).containsExactly(List.of(2));
    assertThat(read().snapshot().getProtocol().getReaderFeatures())
        .containsExactly("columnMapping");
  }

  @Test
  void statisticsLetAReaderSkipFiles() {
    create("id INT, r ROW<city STRING>");
    compact("{\"id\":1,\"r\":{\"city\":\"Oslo\"}}", "{\"id\":3}");
    compact("{\"id\":4,\"r\":{\"city\":\"Rome\"}}");

    Column city = new Column(new String[] {"r", "city"});
    assertThat(read().files(new Predicate("=", new Column("id"), Literal.ofInt(2))))
        .containsExactly(indexedFiles().get(0));
    assertThat(read().files(new Predicate(">", city, Literal.ofString("P"))))
        .containsExactly(indexedFiles().get(1));
    assertThat(read().files(new Predicate("IS_NULL", city))).containsExactly(indexedFiles().get(0));
  }

  @Test
  void statisticsHoldOnlyBoundsThatAreTrueForEveryReader() throws IOException {
    create(
        "f FLOAT, nan DOUBLE, inf DOUBLE, n DECIMAL(20,9), d DATE, ts TIMESTAMP(6), s STRING, b BYTES, absent INT, a ARRAY<INT>");
    compact(
        """
        {"f":0.1,"nan":1,"inf":1,"n":-2,"d":"2026-01-31","ts":"1969-12-31 23:59:59.999999","s":"a","b":"AQ==","a":[1]}""",
        """
        {"nan":"NaN","inf":"Infinity","n":0.5,"s":"%s"}"""
            .formatted("é".repeat(200)));

    ObjectMapper json = new ObjectMapper();
    var add = log().read(1).stream().filter(action -> action.has("add")).findAny().orElseThrow();
    var statistics = json.readTree(add.at("/add/stats").asText());
    assertThat(statistics.get("minValues"))
        .isEqualTo(
            json.readTree(
                """
                {"f":0.10000000149011612,"n":-2.0,"d":"2026-01-31","ts":"1969-12-31T23:59:59.999","s":"a",
                 "_stream_partition":0,"_stream_offset":0,"_stream_timestamp":"1970-01-01T00:00:01.000Z"}"""));
    assertThat(statistics.at("/maxValues/s").asText())
        .hasSizeLessThan(100)
        .isGreaterThan("é".repeat(200));
    assertThat(statistics.at("/nullCount/absent").asInt()).isEqualTo(2);
    assertThat(statistics.at("/numRecords").asInt()).isEqualTo(2);
  }
}
