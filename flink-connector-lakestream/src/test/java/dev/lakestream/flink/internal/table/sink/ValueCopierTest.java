package dev.lakestream.flink.internal.table.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.table.FlinkTypes;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ValueCopierTest {
  static Stream<Arguments> scalars() {
    return Stream.of(
        Arguments.of("BOOLEAN", true, "true"),
        Arguments.of("TINYINT", (byte) -128, "-128"),
        Arguments.of("SMALLINT", (short) -32768, "-32768"),
        Arguments.of("INT", Integer.MIN_VALUE, "-2147483648"),
        Arguments.of("BIGINT", Long.MAX_VALUE, "9223372036854775807"),
        Arguments.of("FLOAT", 0.1f, "0.1"),
        Arguments.of("DOUBLE", -0.1, "-0.1"),
        Arguments.of("DECIMAL(3,2)", decimal("-1.50"), "-1.50"),
        Arguments.of(
            "DECIMAL(22,2)", decimal("-12345678901234567890.12"), "-12345678901234567890.12"),
        Arguments.of("DATE", -1, "\"1969-12-31\""),
        Arguments.of("TIME(3)", 86_399_999, "\"23:59:59.999\""),
        Arguments.of(
            "TIMESTAMP(3)", time("1969-12-31T23:59:59.999Z"), "\"1969-12-31 23:59:59.999\""),
        Arguments.of(
            "TIMESTAMP_LTZ(6)",
            time("1969-12-31T23:59:59.999999Z"),
            "\"1969-12-31 23:59:59.999999Z\""),
        Arguments.of("STRING", StringData.fromString("größer als acht"), "\"größer als acht\""),
        Arguments.of("BYTES", new byte[] {1, 2, 3}, "\"AQID\""));
  }

  @ParameterizedTest
  @MethodSource("scalars")
  void everyTypeIsCopiedAtAnyDepthFromGenericAndBinaryRows(String type, Object value, String json) {
    List<Column> columns =
        StreamSchema.parse(
                "v T, n T, m MAP<INT, ARRAY<ROW<r T, a ARRAY<T>>>>".replaceAll("\\bT\\b", type))
            .columns();
    RowData inner = GenericRowData.of(value, new GenericArrayData(new Object[] {value, null}));
    RowData generic =
        GenericRowData.of(
            value,
            null,
            new GenericMapData(
                Collections.singletonMap(1, new GenericArrayData(new Object[] {null, inner}))));
    RowType rowType = (RowType) FlinkTypes.toRowType(columns).getLogicalType();
    String expected =
        "{\"v\":#,\"n\":null,\"m\":{\"1\":[null,{\"r\":#,\"a\":[#,null]}]}}".replace("#", json);

    assertThat(encode(columns, generic)).isEqualTo(expected);
    assertThat(encode(columns, new RowDataSerializer(rowType).toBinaryRow(generic)))
        .isEqualTo(expected);
  }

  @Test
  void aValueIsKeptExactlyOrRefused() {
    assertThat(encode("DECIMAL(5,2)", decimal("1.5"))).isEqualTo("{\"v\":1.50}");
    assertThatThrownBy(() -> encode("DECIMAL(5,2)", decimal("1.505")))
        .hasMessageContainingAll("default.s", "'v'", "1.505");
    assertThatThrownBy(() -> encode("DECIMAL(5,2)", decimal("12345")))
        .hasMessageContaining("12345");
    assertThatThrownBy(() -> encode("TIMESTAMP(6)", time("2020-01-01T00:00:00.000000001Z")))
        .hasMessageContaining("cannot hold 2020-01-01T00:00:00.000000001");
    assertThatThrownBy(() -> encode("TIMESTAMP(3)", time("2020-01-01T00:00:00.000001Z")))
        .hasMessageContaining("TIMESTAMP(3)");
    assertThatThrownBy(() -> encode("TIMESTAMP(3)", TimestampData.fromEpochMillis(1L << 61)))
        .hasMessageContaining("cannot hold");
  }

  private static String encode(String type, Object value) {
    return encode(StreamSchema.parse("v " + type).columns(), GenericRowData.of(value));
  }

  private static String encode(List<Column> columns, RowData row) {
    StructVector rows = StructVector.of(columns, 1);
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      ValueCopier.of(StreamId.parse("s"), column.name(), column.type(), rows.field(i)).copy(row, i);
    }
    rows.finishRow();
    ByteBuilder json = new ByteBuilder(0);
    Format.JSON.codec(columns).encode(rows, 0, json);
    return new String(json.toArray(), UTF_8);
  }

  private static DecimalData decimal(String text) {
    BigDecimal value = new BigDecimal(text);
    return DecimalData.fromBigDecimal(value, value.precision(), value.scale());
  }

  private static TimestampData time(String instant) {
    return TimestampData.fromInstant(Instant.parse(instant));
  }
}
