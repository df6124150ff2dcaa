package dev.lakestream.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which spellings of a value each type takes, and why it refuses the others. */
class JsonValueTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BOOLEAN | "true" | true
          BOOLEAN | "False" | false
          TINYINT | -128 | -128
          INT | "+007" | 7
          INT | 12.000 | 12
          INT | 1.2E+3 | 1200
          INT | -0 | 0
          INT | 0e99999999999999999999999 | 0
          BIGINT | "9223372036854775807" | 9223372036854775807
          BIGINT | -9.223372036854775808e18 | -9223372036854775808
          DECIMAL(3,2) | 2 | 2.00
          DECIMAL(3,2) | 2.500 | 2.50
          DECIMAL(3,2) | 25e-1 | 2.50
          DECIMAL(3,2) | "-.5" | -0.50
          DECIMAL(2,2) | -0.0 | 0.00
          DECIMAL(38,2) | -1e35 | -100000000000000000000000000000000000.00
          FLOAT | 0.1 | 0.1
          FLOAT | "NaN" | "NaN"
          DOUBLE | "1.5" | 1.5
          DOUBLE | 3 | 3.0
          DOUBLE | -0 | -0.0
          DOUBLE | "Infinity" | "Infinity"
          DOUBLE | "-Infinity" | "-Infinity"
          DATE | "2024-02-29" | "2024-02-29"
          TIME(0) | "10:00" | "10:00:00"
          TIME(0) | "10:00:00.500000000" | "10:00:00.5"
          TIMESTAMP(3) | "2026-01-01T10:00" | "2026-01-01 10:00:00"
          TIMESTAMP(3) | "2026-01-01 10:00:00.120000000" | "2026-01-01 10:00:00.12"
          TIMESTAMP_LTZ | "2026-01-01T10:00:00Z" | "2026-01-01 10:00:00Z"
          TIMESTAMP_LTZ | "2026-01-01t10:00z" | "2026-01-01 10:00:00Z"
          TIMESTAMP_LTZ | "2026-01-01T00:00:00.5+01:00" | "2025-12-31 23:00:00.5Z"
          TIMESTAMP_LTZ | "2026-01-01T10:00:00-0530" | "2026-01-01 15:30:00Z"
          TIMESTAMP_LTZ | "2026-01-01 10:00:00+01" | "2026-01-01 09:00:00Z"
          TIMESTAMP_LTZ | "2026-01-01 10:00:00 +0100" | "2026-01-01 09:00:00Z"
          TIMESTAMP_LTZ | "2026-01-01 10:00:00 UTC" | "2026-01-01 10:00:00Z"
          STRING | "\\u00e9\\/\\ud83d\\ude00" | "é/😀"
          STRING | "C:\\\\unité" | "C:\\\\unité"
          STRING | 1.50e3 | "1.50e3"
          STRING | -0 | "-0"
          STRING | true | "true"
          STRING | {"a": [1.0, "é"]} | "{\\"a\\": [1.0, \\"é\\"]}"
          ARRAY<STRING> | [[], {} , 1] | ["[]","{}","1"]
          BYTES | "AP8=" | "AP8="
          BYTES | "AP8" | "AP8="
          ROW<a INT, b INT> | {"x":{"a":5},"B":1} | {"a":null,"b":1}
          MAP<DATE, INT> | {"2026-01-01":null} | {"2026-01-01":null}
          MAP<STRING, INT> | {"a":1,"A":2,"":3} | {"a":1,"A":2,"":3}
          MAP<DECIMAL(3,1), INT> | {"1":1} | {"1.0":1}
          """)
  void accepts(String type, String written, String canonical) {
    assertThat(JsonFixture.of("v " + type).rewrite("{\"v\":" + written + "}"))
        .isEqualTo("{\"v\":" + canonical + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BOOLEAN | 1 | expected true or false
          TINYINT | 128 | out of range
          SMALLINT | -32769 | out of range
          INT | 2147483648 | out of range
          BIGINT | 9223372036854775808 | out of range
          BIGINT | -9223372036854775809 | out of range
          BIGINT | 18446744073709551617 | out of range
          BIGINT | 1e999999999 | out of range
          INT | 1.5 | it has a fraction
          INT | "" | expected a number
          INT | "1,000" | expected a number
          INT | "1e" | expected a number
          INT | "-." | expected a number
          INT | true | expected a number
          INT | [1] | expected a single value
          DECIMAL(3,2) | 2.501 | would need rounding
          DECIMAL(3,2) | 10 | too many digits
          DECIMAL(3,2) | "NaN" | expected a number
          DECIMAL(38,2) | 1e999999999 | too many digits
          DECIMAL(38,2) | 1e18446744073709551617 | too many digits
          DECIMAL(38,2) | 1e-999999999 | would need rounding
          FLOAT | 3.5e38 | out of range
          DOUBLE | -1e309 | out of range
          DOUBLE | "0x1p3" | expected a number
          DOUBLE | "1d" | expected a number
          DATE | 20454 | unit of a bare number is ambiguous
          DATE | "2026-02-29" | no such date
          DATE | "01/02/2024" | expected text like 2026-01-31
          DATE | "2026-01-01 10:00:00" | expected text like 2026-01-31
          DATE | "+5881580-07-12" | out of range
          TIME(3) | "24:00:00" | no such time of day
          TIME(3) | "10:00:00.0001" | finer than the type holds
          TIME(3) | "10:00:00Z" | with no zone
          TIMESTAMP(3) | 1767225601001 | unit of a bare number is ambiguous
          TIMESTAMP(3) | "1767225601001" | expected text like
          TIMESTAMP(3) | "2026-01-01 10:00:00.0001" | finer than the type holds
          TIMESTAMP(6) | "2026-01-01 10:00:00.0000001" | finer than the type holds
          TIMESTAMP(3) | "2016-12-31 23:59:60" | no such time of day
          TIMESTAMP(3) | "2026-01-01T10:00:00Z" | it has a zone or offset
          TIMESTAMP(3) | "2026-01-01T10:00:00+00:00" | it has a zone or offset
          TIMESTAMP(6) | "+294247-01-10 04:00:54.775808" | out of range
          TIMESTAMP(6) | "-290308-12-21 19:59:05.224191" | out of range
          TIMESTAMP_LTZ(3) | "2026-01-01T10:00:00" | ambiguous without a zone
          TIMESTAMP_LTZ(3) | "2026-01-01T10:00:00+19:00" | no such offset
          TIMESTAMP_LTZ(3) | "2026-01-01T10:00:00 CST" | expected text like
          BYTES | "a b" | Base64
          BYTES | 1234 | Base64
          ROW | [1] | expected an object
          ARRAY | {"a":1} | expected an array
          MAP | "x" | expected an object
          """)
  void refuses(String type, String written, String cause) {
    String parts =
        switch (type) {
          case "ROW" -> "<a INT>";
          case "ARRAY" -> "<INT>";
          case "MAP" -> "<INT, INT>";
          default -> "";
        };
    assertThat(JsonFixture.of("v " + type + parts).refusal("{\"v\":" + written + "}"))
        .startsWith("field 'v': " + written + " does not fit " + type + ": ")
        .contains(cause);
  }
}
