package dev.lakestream.spark.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.math.BigInteger;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Appends Spark's values of one type to a vector. The encoder checks their ranges afterwards. */
interface ValueCopier {
  int MICROSECOND_DIGITS = 6;
  int MILLISECOND_DIGITS = 3;

  /** For a value that is not null. */
  void copy(SpecializedGetters from, int ordinal, ValueVector to);

  default void copyOrNull(SpecializedGetters from, int ordinal, ValueVector to) {
    if (from.isNullAt(ordinal)) {
      to.appendNull();
    } else {
      copy(from, ordinal, to);
    }
  }

  /** Fails unless the column's type is the same, or a wider one of the same family. */
  static ValueCopier of(StreamId stream, String path, DataType from, ColumnType to) {
    List<Column> parts = to.children();
    if (from instanceof NullType) {
      return (values, i, vector) -> vector.appendNull();
    } else if (from instanceof StructType struct && to.kind() == Kind.ROW) {
      return struct(new RowCopier(stream, path + ".", struct, parts, -1), struct.size());
    } else if (from instanceof ArrayType array && to.kind() == Kind.ARRAY) {
      return array(of(stream, path + ".element", array.elementType(), parts.get(0).type()));
    } else if (from instanceof MapType map && to.kind() == Kind.MAP) {
      return map(
          of(stream, path + ".key", map.keyType(), parts.get(0).type()),
          of(stream, path + ".value", map.valueType(), parts.get(1).type()));
    }
    ValueCopier scalar = parts.isEmpty() ? scalar(from, to) : null;
    if (scalar == null) {
      throw INVALID.error(
          "Cannot write column '%s' of type %s to stream %s. Cast it to %s.",
          path, from.sql(), stream, SparkTypes.toSpark(to).sql());
    }
    return scalar;
  }

  private static @Nullable ValueCopier scalar(DataType from, ColumnType to) {
    DataType wanted = SparkTypes.toSpark(to);
    boolean same = from.equals(wanted);
    return switch (to.kind()) {
      case BOOLEAN, DATE -> same ? whole(from) : null;
      case TINYINT, SMALLINT, INT, BIGINT ->
          from instanceof IntegralType && from.defaultSize() <= wanted.defaultSize()
              ? whole(from)
              : null;
      case TIME -> same ? roundedDown(MILLISECOND_DIGITS) : null;
      case TIMESTAMP, TIMESTAMP_LTZ -> same ? roundedDown(to.precision()) : null;
      case FLOAT, DOUBLE -> same || from instanceof FloatType ? fractional(from) : null;
      case DECIMAL ->
          from instanceof DecimalType decimal
                  && decimal.scale() <= to.scale()
                  && decimal.precision() - decimal.scale() <= to.precision() - to.scale()
              ? decimal(decimal, to)
              : null;
      case STRING -> from instanceof StringType ? ValueCopier::copyString : null;
      case BYTES ->
          same ? (values, i, vector) -> ((BytesVector) vector).append(values.getBinary(i)) : null;
      case ROW, ARRAY, MAP -> null;
    };
  }

  private static ValueCopier whole(DataType from) {
    if (from instanceof BooleanType) {
      return (values, i, vector) -> ((LongVector) vector).append(values.getBoolean(i) ? 1 : 0);
    } else if (from instanceof ByteType) {
      return (values, i, vector) -> ((LongVector) vector).append(values.getByte(i));
    } else if (from instanceof ShortType) {
      return (values, i, vector) -> ((LongVector) vector).append(values.getShort(i));
    } else if (from instanceof IntegerType || from instanceof DateType) {
      return (values, i, vector) -> ((LongVector) vector).append(values.getInt(i));
    }
    return (values, i, vector) -> ((LongVector) vector).append(values.getLong(i));
  }

  /** Spark has only microseconds, so refusing finer values would refuse current_timestamp(). */
  private static ValueCopier roundedDown(int digits) {
    long step = BigInteger.TEN.pow(MICROSECOND_DIGITS - digits).longValueExact();
    return (values, i, vector) -> {
      long micros = values.getLong(i);
      ((LongVector) vector).append(micros - Math.floorMod(micros, step));
    };
  }

  private static ValueCopier fractional(DataType from) {
    return from instanceof DoubleType
        ? (values, i, vector) -> ((DoubleVector) vector).append(values.getDouble(i))
        : (values, i, vector) -> ((DoubleVector) vector).append(values.getFloat(i));
  }

  private static ValueCopier decimal(DecimalType from, ColumnType to) {
    int precision = from.precision();
    int scale = from.scale();
    if (to.precision() > ColumnType.LONG_DECIMAL_DIGITS) {
      return (values, i, vector) ->
          ((BytesVector) vector)
              .append(unscaled(values.getDecimal(i, precision, scale), to).toByteArray());
    }
    return (values, i, vector) -> {
      Decimal value = values.getDecimal(i, precision, scale);
      ((LongVector) vector)
          .append(
              value.scale() == to.scale()
                  ? value.toUnscaledLong()
                  : unscaled(value, to).longValueExact());
    };
  }

  private static BigInteger unscaled(Decimal value, ColumnType to) {
    return value.toJavaBigDecimal().setScale(to.scale()).unscaledValue();
  }

  private static void copyString(SpecializedGetters values, int ordinal, ValueVector vector) {
    UTF8String text = values.getUTF8String(ordinal);
    BytesVector bytes = (BytesVector) vector;
    long start = bytes.appendBlank(text.numBytes());
    text.writeToMemory(bytes.data(), Platform.BYTE_ARRAY_OFFSET + start);
  }

  private static ValueCopier struct(RowCopier fields, int fieldCount) {
    return (values, i, vector) -> {
      fields.copyFields(values.getStruct(i, fieldCount), (StructVector) vector);
      ((StructVector) vector).finishRow();
    };
  }

  private static ValueCopier array(ValueCopier element) {
    return (values, i, vector) -> {
      ArrayData array = values.getArray(i);
      ListVector lists = (ListVector) vector;
      for (int index = 0; index < array.numElements(); index++) {
        element.copyOrNull(array, index, lists.elements());
      }
      lists.finishList();
    };
  }

  private static ValueCopier map(ValueCopier key, ValueCopier value) {
    return (values, i, vector) -> {
      MapData map = values.getMap(i);
      ListVector maps = (ListVector) vector;
      StructVector entries = (StructVector) maps.elements();
      for (int index = 0; index < map.numElements(); index++) {
        key.copyOrNull(map.keyArray(), index, entries.field(0));
        value.copyOrNull(map.valueArray(), index, entries.field(1));
        entries.finishRow();
      }
      maps.finishList();
    };
  }
}
