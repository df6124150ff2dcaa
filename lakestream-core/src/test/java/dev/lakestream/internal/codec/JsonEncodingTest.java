package dev.lakestream.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.testing.Vectors;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Pins the encoder's bytes. Compacted files rebuild records from them, so a change that fails here
 * would alter stored data. Values are given as their vectors hold them, with bytes in hex.
 */
class JsonEncodingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BOOLEAN | 0 | false
          BOOLEAN | 1 | true
          TINYINT | -128 | -128
          SMALLINT | 32767 | 32767
          INT | 0 | 0
          INT | null | null
          BIGINT | -9223372036854775808 | -9223372036854775808
          FLOAT | 0.10000000149011612 | 0.1
          FLOAT | 1.401298464324817E-45 | 1.4E-45
          FLOAT | 3.4028234663852886E38 | 3.4028235E38
          FLOAT | Infinity | "Infinity"
          DOUBLE | 2e23 | 2.0E23
          DOUBLE | 9999999 | 9999999.0
          DOUBLE | 10000000 | 1.0E7
          DOUBLE | 0.001 | 0.001
          DOUBLE | 0.0001 | 1.0E-4
          DOUBLE | 4.9e-324 | 4.9E-324
          DOUBLE | -0.0 | -0.0
          DOUBLE | NaN | "NaN"
          DOUBLE | -Infinity | "-Infinity"
          DECIMAL(12,2) | 1250 | 12.50
          DECIMAL(12,2) | -5 | -0.05
          DECIMAL(18,18) | 0 | 0.000000000000000000
          DECIMAL(5,0) | 100 | 100
          DECIMAL(38,10) | ff | -0.0000000001
          DECIMAL(38,0) | 4b3b4ca85a86c47a098a223fffffffff | 99999999999999999999999999999999999999
          DATE | 20454 | "2026-01-01"
          DATE | -719528 | "0000-01-01"
          DATE | -719529 | "-0001-12-31"
          DATE | 2932897 | "+10000-01-01"
          DATE | 2147483647 | "+5881580-07-11"
          TIME(0) | 0 | "00:00:00"
          TIME(0) | 36000500000 | "10:00:00.5"
          TIMESTAMP(3) | 1767225601001000 | "2026-01-01 00:00:01.001"
          TIMESTAMP(6) | 1767225600000000 | "2026-01-01 00:00:00"
          TIMESTAMP(6) | -1 | "1969-12-31 23:59:59.999999"
          TIMESTAMP(6) | -9223372036854775808 | "-290308-12-21 19:59:05.224192"
          TIMESTAMP_LTZ(6) | 9223372036854775807 | "+294247-01-10 04:00:54.775807Z"
          TIMESTAMP_LTZ(3) | 1767225601120000 | "2026-01-01 00:00:01.12Z"
          STRING | '' | ""
          STRING | 225c2f080c0a0d09001f | "\\"\\\\/\\b\\f\\n\\r\\t\\u0000\\u001F"
          STRING | c3a9f09f9880 | "é😀"
          BYTES | fbff | "+/8="
          """)
  void writes(String type, String stored, String expected) {
    JsonFixture json = JsonFixture.of("v " + type);
    append(stored, json.rows().field(0));
    json.rows().finishRow();
    String record = "{\"v\":" + expected + "}";
    assertThat(new String(json.encode(json.rows(), 0), UTF_8)).isEqualTo(record);
    json.decode(record.getBytes(UTF_8));
    assertThat(Vectors.toJava(json.rows(), 1)).isEqualTo(Vectors.toJava(json.rows(), 0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          z INT, `a"é` ROW<y INT, x INT> | {"z":null,"a\\"é":{"y":1,"x":null}}
          a ARRAY<ARRAY<INT>> | {"a":[[],[1,null],null]}
          a MAP<INT, INT>, b MAP<BOOLEAN, INT> | {"a":{"2":1,"-1":null},"b":{"true":1}}
          a MAP<DOUBLE, INT>, b MAP<BYTES, INT> | {"a":{"NaN":1,"0.0":2,"-0.0":3},"b":{"AA==":1}}
          s STRING, m MAP<STRING, INT> | {"s":"\177\u2028","m":{}}
          id BIGINT, amount DECIMAL(12,2), at TIMESTAMP(3) | {"id":1000000000,"amount":12.50,"at":"2026-01-01 00:00:01.001"}
          """)
  void givesBackTheBytesOf(String columns, String record) {
    assertThat(JsonFixture.of(columns).rewrite(record)).isEqualTo(record);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INT NOT NULL | null | it is null, but declared NOT NULL
          BOOLEAN | 2 | 2 does not fit BOOLEAN: it is out of range
          TINYINT | 128 | out of range
          FLOAT | 0.1 | would need rounding
          FLOAT | 1e300 | would need rounding
          DECIMAL(3,2) | -1000 | -10.00 does not fit DECIMAL(3,2): it is out of range
          DECIMAL(38,0) | 4b3b4ca85a86c47a098a224000000000 | out of range
          DECIMAL(38,0) | '' | no bytes
          DATE | 2147483648 | out of range
          TIME(3) | -1000 | out of range
          TIME(3) | 86400000000 | out of range
          TIME(3) | 1 | finer than the type holds
          TIMESTAMP(3) | -1 | -1 microseconds does not fit TIMESTAMP(3)
          TIMESTAMP_LTZ(0) | 1000 | finer than the type holds
          STRING | 61eda080 | invalid UTF-8 at byte 1
          """)
  void refuses(String type, String stored, String cause) {
    JsonFixture json = JsonFixture.of("v " + type);
    append(stored, json.rows().field(0));
    assertRefused(json, cause);
  }

  @Test
  void refusesANullMapKey() {
    assertRefused(mapWithKeys("INT", "1", "null"), "a map key is null");
  }

  @Test
  void refusesARepeatedMapKeyHoweverItIsPadded() {
    assertRefused(mapWithKeys("DECIMAL(20,0)", "01", "0001"), "[\"1\"]': the map key is repeated");
  }

  private static JsonFixture mapWithKeys(String keyType, String... keys) {
    JsonFixture json = JsonFixture.of("v MAP<" + keyType + ", INT>");
    ListVector maps = (ListVector) json.rows().field(0);
    StructVector entries = (StructVector) maps.elements();
    for (String key : keys) {
      append(key, entries.field(0));
      entries.field(1).appendNull();
      entries.finishRow();
    }
    maps.finishList();
    return json;
  }

  private static void assertRefused(JsonFixture json, String cause) {
    json.rows().finishRow();
    ByteBuilder out = new ByteBuilder(0);
    out.write(7);
    assertThatThrownBy(() -> json.codec().encode(json.rows(), 0, out))
        .isInstanceOf(BadRecordException.class)
        .hasMessageStartingWith("field 'v")
        .hasMessageContaining(cause);
    assertThat(out.toArray()).containsExactly(7);
  }

  private static void append(String stored, ValueVector vector) {
    if (stored.equals("null")) {
      vector.appendNull();
    } else if (vector instanceof LongVector longs) {
      longs.append(Long.parseLong(stored));
    } else if (vector instanceof DoubleVector doubles) {
      doubles.append(Double.parseDouble(stored));
    } else {
      ((BytesVector) vector).append(HexFormat.of().parseHex(stored));
    }
  }
}
