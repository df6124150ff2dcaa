package dev.lakestream.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Message;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.Vectors;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypesTest {
  @Test
  void valuesMeanTheSameAsSparkLiteralsInAnotherTimeZone() {
    Lake.create(
        "meanings",
        "b TINYINT, n BIGINT, f FLOAT, d DECIMAL(38,10), day DATE, t TIME(3), ntz TIMESTAMP(6), ltz TIMESTAMP_LTZ(6), bin BYTES, m MAP<STRING, ARRAY<ROW<x DECIMAL(4,2)>>>",
        1);
    Message record =
        Lake.message(
            """
            {"b":-128,"n":-9223372036854775808,"f":0.1,"d":-9999999999999999999999999999.9999999999,
             "day":"0001-01-01","t":"23:59:59.999","ntz":"9999-12-31T23:59:59.999999",
             "ltz":"1969-12-31T23:59:59.000001Z","bin":"AP8=","m":{"é":[{"x":-0.05},null]}}""");
    Lake.write("meanings", record);
    Lake.compact("meanings");
    Lake.write("meanings", record);

    Dataset<Row> expected =
        Lake.SPARK.sql(
            """
            SELECT -128Y, -9223372036854775808L, 0.1F, -9999999999999999999999999999.9999999999BD,
              DATE'0001-01-01', 86399999000L, TIMESTAMP_NTZ'9999-12-31 23:59:59.999999',
              TIMESTAMP'1970-01-01 05:29:59.000001', X'00FF',
              map('é', array(named_struct('x', CAST(-0.05 AS DECIMAL(4,2))), null))""");
    assertThat(Lake.SPARK.table("lake.default.meanings").collectAsList())
        .containsExactly(expected.first(), expected.first());
  }

  /** With many columns, Spark reads the vectors without whole-stage code generation. */
  @ParameterizedTest
  @ValueSource(ints = {4, 60})
  void randomNestedRowsSurviveCompaction(int columnCount) {
    Random random = new Random(columnCount);
    List<Column> columns = new ArrayList<>();
    while (columns.size() < columnCount) {
      for (Column column : RandomRows.columns(random)) {
        columns.add(Column.of("c" + columns.size(), column.type(), column.nullable()));
      }
    }
    String stream = "random" + columnCount;
    Lake.create(stream, Column.toSql(columns), 1);
    List<Object> written = new ArrayList<>();

    for (int round = 0; round < 2; round++) {
      StructVector rows = RandomRows.rows(columns, 100, random);
      written.addAll(Vectors.toJava(rows));
      RowCodec codec = Format.JSON.codec(columns);
      Lake.write(
          stream,
          IntStream.range(0, rows.size())
              .mapToObj(row -> encode(codec, rows, row))
              .toArray(Message[]::new));
      assertThat(read(stream)).isEqualTo(written);
      Lake.compact(stream);
      assertThat(read(stream)).isEqualTo(written);
    }
  }

  private static Message encode(RowCodec codec, StructVector rows, int row) {
    ByteBuilder value = new ByteBuilder(64);
    codec.encode(rows, row, value);
    return Message.of(Arrays.copyOf(value.array(), value.size()));
  }

  private static List<Object> read(String stream) {
    Dataset<Row> table = Lake.SPARK.table("lake.default." + stream);
    return Arrays.stream(table.queryExecution().executedPlan().executeCollect())
        .<Object>map(row -> fields(row, table.schema()))
        .toList();
  }

  private static List<Object> fields(InternalRow row, StructType type) {
    return IntStream.range(0, type.size())
        .mapToObj(i -> plain(row, i, type.fields()[i].dataType()))
        .toList();
  }

  /** In the form of {@link Vectors#toJava}. */
  private static Object plain(SpecializedGetters parent, int index, DataType type) {
    Object value = parent.get(index, type);
    if (value == null) {
      return null;
    } else if (value instanceof InternalRow row) {
      return fields(row, (StructType) type);
    } else if (value instanceof ArrayData array) {
      return IntStream.range(0, array.numElements())
          .mapToObj(i -> plain(array, i, ((ArrayType) type).elementType()))
          .toList();
    } else if (value instanceof MapData map) {
      return IntStream.range(0, map.numElements())
          .mapToObj(
              i ->
                  Arrays.asList(
                      plain(map.keyArray(), i, ((MapType) type).keyType()),
                      plain(map.valueArray(), i, ((MapType) type).valueType())))
          .toList();
    } else if (value instanceof Decimal decimal) {
      BigInteger unscaled = decimal.toJavaBigDecimal().unscaledValue();
      return ((DecimalType) type).precision() > ColumnType.LONG_DECIMAL_DIGITS
          ? HexFormat.of().formatHex(unscaled.toByteArray())
          : (Object) unscaled.longValueExact();
    } else if (value instanceof UTF8String text) {
      return HexFormat.of().formatHex(text.getBytes());
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof Boolean flag) {
      return flag ? 1L : 0L;
    } else if (value instanceof Float || value instanceof Double) {
      return ((Number) value).doubleValue();
    }
    return ((Number) value).longValue();
  }
}
