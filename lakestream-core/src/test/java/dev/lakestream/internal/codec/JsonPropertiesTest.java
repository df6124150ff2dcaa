package dev.lakestream.internal.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.Vectors;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class JsonPropertiesTest {
  private static final String SYNTAX = "{}[]\":,\\.-+eEu0123456789 Zn";
  private static final ObjectMapper ANY_JSON = new ObjectMapper();
  private static final ObjectMapper STRICT =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  @Property(seed = "1", tries = 200)
  void everyRowIsValidJsonThatReadsBackTheSame(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<Column> columns = RandomRows.columns(random);
    StructVector rows = RandomRows.rows(columns, 20, random);
    JsonFixture json = JsonFixture.of(columns);
    for (int row = 0; row < rows.size(); row++) {
      byte[] record = json.encode(rows, row);
      assertThat(STRICT.readTree(record).fieldNames())
          .toIterable()
          .containsExactlyElementsOf(columns.stream().map(Column::name).toList());
      json.decode(record);
    }
    assertThat(Vectors.toJava(json.rows())).isEqualTo(Vectors.toJava(rows));
  }

  @Property(seed = "2", tries = 200)
  void damagedBytesGiveARowOrARefusalAndHarmNoOtherRow(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<Column> columns = RandomRows.columns(random);
    StructVector rows = RandomRows.rows(columns, 40, random);
    JsonFixture json = JsonFixture.of(columns);
    List<Object> expected = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      byte[] record = json.encode(rows, row);
      byte[] damaged = damaged(record, random);
      boolean decoded = false;
      try {
        json.decode(damaged);
        decoded = true;
      } catch (BadRecordException refusal) {
        assertThat(refusal.getMessage()).isNotBlank().doesNotContain("\n", "Feature", "Source");
      }
      if (decoded) {
        assertThat(ANY_JSON.readTree(damaged).isObject()).isTrue();
        int last = json.rows().size() - 1;
        Object accepted = Vectors.toJava(json.rows(), last);
        expected.add(accepted);
        expected.add(accepted);
        json.decode(json.encode(json.rows(), last));
      }
      json.decode(record);
      expected.add(Vectors.toJava(rows, row));
    }
    assertThat(Vectors.toJava(json.rows())).isEqualTo(expected);
  }

  @Property(seed = "3", tries = 1000)
  void decimalsFitExactlyWhenBigDecimalSaysSo(@ForAll long seed) {
    Random random = new Random(seed);
    int precision = 1 + random.nextInt(38);
    int scale = random.nextInt(precision + 1);
    BigInteger digits =
        new BigInteger(random.nextInt(4 * precision), random)
            .multiply(BigInteger.TEN.pow(random.nextInt(4)));
    int exponent = random.nextInt(9) - 4;
    BigDecimal written =
        new BigDecimal(
            random.nextBoolean() ? digits : digits.negate(), scale + random.nextInt(9) - 4);
    BigDecimal value = written.scaleByPowerOfTen(exponent).stripTrailingZeros();
    String record = "{\"v\":" + written.toPlainString() + "e" + exponent + "}";
    JsonFixture json = JsonFixture.of("v DECIMAL(" + precision + "," + scale + ")");
    if (value.scale() > scale) {
      assertThat(json.refusal(record)).endsWith("rounding");
    } else if (value.setScale(scale).precision() > precision) {
      assertThat(json.refusal(record)).endsWith("too many digits");
    } else {
      assertThat(json.rewrite(record))
          .isEqualTo("{\"v\":" + value.setScale(scale).toPlainString() + "}");
    }
  }

  @Property(seed = "4")
  void readsTheInstantsThatJavaTimeWrites(@ForAll long micros, @ForAll int zone) {
    ZoneOffset offset = ZoneOffset.ofTotalSeconds(zone % (18 * 60) * 60);
    String text = Instant.EPOCH.plus(micros, ChronoUnit.MICROS).atOffset(offset).toString();
    JsonFixture json = JsonFixture.of("v TIMESTAMP_LTZ(6)");
    json.decode(("{\"v\":\"" + text + "\"}").getBytes(UTF_8));
    assertThat(Vectors.toJava(json.rows().field(0), 0)).isEqualTo(micros);
  }

  private static byte[] damaged(byte[] record, Random random) {
    StringBuilder bytes = new StringBuilder(new String(record, ISO_8859_1));
    for (int edits = 1 + random.nextInt(2); edits > 0 && !bytes.isEmpty(); edits--) {
      int at = random.nextInt(bytes.length());
      int until = at + random.nextInt(bytes.length() - at + 1);
      switch (random.nextInt(7)) {
        case 0 -> bytes.setCharAt(at, (char) random.nextInt(256));
        case 1 -> bytes.setCharAt(at, SYNTAX.charAt(random.nextInt(SYNTAX.length())));
        case 2 -> bytes.insert(at, SYNTAX.charAt(random.nextInt(SYNTAX.length())));
        case 3 -> bytes.setCharAt(at, (char) (bytes.charAt(at) ^ 0x20));
        case 4 -> bytes.delete(at, until);
        case 5 -> bytes.insert(at, bytes.substring(at, until));
        default -> bytes.setLength(at);
      }
    }
    return bytes.toString().getBytes(ISO_8859_1);
  }
}
