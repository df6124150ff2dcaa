package dev.lakestream.internal.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.vector.BytesVector;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a whole record is read: its bytes, its field names and its size. */
class JsonRecordTest {
  private final JsonFixture json = JsonFixture.of("id INT, userName STRING");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF{\"id\":1,\"userName\":\"a\"}",
        " \t{\r\n \"id\" : 1 ,\r\n \"userName\" : \"a\"\r\n}\r\n",
        "{\"userName\":\"a\",\"id\":1}",
        "{\"\\u0069d\":1,\"userName\":\"a\"}",
        "{\"x\":1,\"id\":1,\"x\":[{\"id\":2}],\"userName\":\"a\",\"y\":1e999999999}",
        "{\"ID\":1,\"username\":\"a\"}",
        "{\"ID\":\"no number\",\"id\":1,\"Id\":3,\"userName\":\"a\",\"USERNAME\":\"b\"}"
      })
  void readsTheSameRowFrom(String record) {
    assertThat(json.rewrite(record)).isEqualTo("{\"id\":1,\"userName\":\"a\"}");
  }

  @Test
  void anExactNullWinsOverAnotherLetterCaseAndAMissingFieldIsNull() {
    assertThat(json.rewrite("{\"ID\":1,\"id\":null}")).isEqualTo("{\"id\":null,\"userName\":null}");
  }

  @Test
  void keepsJsonTextUnderNamesInAnotherLetterCase() {
    assertThat(JsonFixture.of("r ROW<s STRING>").rewrite("{\"R\": {\"S\": [1, 2]}}"))
        .isEqualTo("{\"r\":{\"s\":\"[1, 2]\"}}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `` | the value is empty
          ` ` | the value is empty
          [{}] | the top level is not a JSON object: [{}]
          null | the top level is not a JSON object: null
          hello | malformed JSON near character
          {"s":"a"}{} | trailing content
          {"s":"a"}, | trailing content
          {"s":"a",} | field 's': malformed JSON
          {"s":"a | field 's': malformed JSON
          {"s":NaN} | field 's': malformed JSON
          {"s":"\\u004İ"} | field 's': malformed JSON
          {"a":[{"n":1},{"n":01}]} | field 'a[1].n': malformed JSON
          {"s":"a","s":"a"} | field 's': the field is repeated
          {"s":null,"s":"a"} | field 's': the field is repeated
          {"MM":{},"Mm":{}} | field 'mm': the field is repeated
          {"s":"\\ud800x"} | field 's': "\\uD800x" does not fit STRING: it has an unpaired surrogate
          {"s":"\\udc00"} | field 's': "\\uDC00" does not fit STRING: it has an unpaired surrogate
          {"a":[{"n":1},null]} | field 'a[1]': it is null, but declared NOT NULL
          {"a":[{"n":null}]} | field 'a[0].n': it is null, but declared NOT NULL
          {"A":[{}]} | field 'a[0].n': it is missing, but declared NOT NULL
          {"mm":{"1":1,"1.0":2}} | field 'mm["1.0"]': the map key is repeated
          {"mm":{"x":1}} | field 'mm["x"]': "x" does not fit INT: expected a number
          {"mm":{"1":null}} | field 'mm["1"]': it is null, but declared NOT NULL
          """)
  void refuses(String record, String reason) {
    JsonFixture nested =
        JsonFixture.of(
            "s STRING, a ARRAY<ROW<n INT NOT NULL> NOT NULL>, mm MAP<INT, INT NOT NULL>");
    assertThat(nested.refusal(record)).startsWith(reason).doesNotContain("Feature");
  }

  @ParameterizedTest
  @ValueSource(strings = {"e9", "c080", "e08080", "eda080", "f4908080", "f09f98", "ff"})
  void refusesInvalidUtf8EvenInAnUndeclaredField(String hex) {
    String bytes = new String(HexFormat.of().parseHex(hex), ISO_8859_1);
    assertThat(json.refusal(("{\"userName\":\"" + bytes + "\"}").getBytes(ISO_8859_1)))
        .startsWith("field 'userName': invalid UTF-8 at byte 13 (0x" + hex);
    assertThat(json.refusal(("{\"x\":\"" + bytes + "\"}").getBytes(ISO_8859_1)))
        .startsWith("field 'x': invalid UTF-8 at byte 6");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32"})
  void refusesOtherCharsets(String charset) {
    assertThat(json.refusal("{\"id\":1}".getBytes(Charset.forName(charset))))
        .containsAnyOf("invalid UTF-8", "malformed JSON");
  }

  @Test
  void shortensALongValueInTheReason() {
    assertThat(json.refusal("{\"id\":" + "9".repeat(1_000_000) + "}"))
        .isEqualTo("field 'id': " + "9".repeat(60) + "... does not fit INT: it is out of range");
  }

  @Test
  void nestsAThousandDeepAndNoDeeper() {
    assertThat(json.rewrite("{\"x\":" + "[".repeat(999) + "]".repeat(999) + ",\"id\":1}"))
        .startsWith("{\"id\":1,");
    assertThat(json.refusal("{\"x\":" + "[".repeat(1000) + "]".repeat(1000) + "}"))
        .contains("limit of 1,000 levels")
        .hasSizeLessThan(200);
  }

  @Test
  void readsMapKeysThatAreLongOrShareAHashCode() {
    String colliding =
        IntStream.range(1 << 12, 1 << 13)
            .mapToObj(i -> Integer.toBinaryString(i).replace("0", "Aa").replace("1", "BB"))
            .map(key -> "\"" + key + "\":1")
            .collect(Collectors.joining(","));
    String record = "{\"m\":{" + colliding + ",\"" + "k".repeat(100_000) + "\":2}}";
    assertThat(JsonFixture.of("m MAP<STRING, INT>").rewrite(record)).isEqualTo(record);
  }

  @Test
  void readsAStringOf64MiB() {
    int length = 64 << 20;
    byte[] opening = "{\"userName\":\"".getBytes(UTF_8);
    byte[] record = Arrays.copyOf(opening, opening.length + length + 2);
    Arrays.fill(record, opening.length, record.length, (byte) 'x');
    record[record.length - 2] = '"';
    record[record.length - 1] = '}';
    json.codec().decode(record, 0, record.length, json.rows());
    assertThat(((BytesVector) json.rows().field(1)).length(0)).isEqualTo(length);
  }
}
