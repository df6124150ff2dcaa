package dev.lakestream.flink.internal.table.source;

import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * A vector's values in Flink's internal forms. Arrays and maps are Flink's generic ones, made when
 * they are asked for, because its generated code casts to those classes. Their strings and rows
 * still point into the vectors.
 */
final class VectorValues {
  private VectorValues() {}

  static int time(long micros) {
    return (int) (micros / 1000);
  }

  static TimestampData timestamp(long micros) {
    return TimestampData.fromEpochMillis(
        Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
  }

  static StringData string(BytesVector vector, int row) {
    return StringData.fromBytes(vector.data(), vector.start(row), vector.length(row));
  }

  static DecimalData decimal(ColumnType type, ValueVector vector, int row) {
    return vector instanceof LongVector unscaled
        ? DecimalData.fromUnscaledLong(unscaled.get(row), type.precision(), type.scale())
        : DecimalData.fromUnscaledBytes(
            ((BytesVector) vector).copy(row), type.precision(), type.scale());
  }

  static ArrayData array(ColumnType type, ListVector lists, int row) {
    ColumnType elementType = type.children().get(0).type();
    @Nullable Object[] elements = newArray(elementType, lists.length(row));
    for (int i = 0; i < elements.length; i++) {
      elements[i] = value(elementType, lists.elements(), lists.start(row) + i);
    }
    return new GenericArrayData(elements);
  }

  /** Of entries with equal keys, the last wins. */
  static MapData map(ColumnType type, ListVector lists, int row) {
    StructVector entries = (StructVector) lists.elements();
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (int entry = lists.start(row); entry < lists.start(row) + lists.length(row); entry++) {
      map.put(
          value(type.children().get(0).type(), entries.field(0), entry),
          value(type.children().get(1).type(), entries.field(1), entry));
    }
    return new GenericMapData(map);
  }

  static @Nullable Object value(ColumnType type, ValueVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> ((LongVector) vector).get(row) != 0;
      case TINYINT -> (byte) ((LongVector) vector).get(row);
      case SMALLINT -> (short) ((LongVector) vector).get(row);
      case INT, DATE -> (int) ((LongVector) vector).get(row);
      case BIGINT -> ((LongVector) vector).get(row);
      case FLOAT -> (float) ((DoubleVector) vector).get(row);
      case DOUBLE -> ((DoubleVector) vector).get(row);
      case DECIMAL -> decimal(type, vector, row);
      case TIME -> time(((LongVector) vector).get(row));
      case TIMESTAMP, TIMESTAMP_LTZ -> timestamp(((LongVector) vector).get(row));
      case STRING -> string((BytesVector) vector, row);
      case BYTES -> ((BytesVector) vector).copy(row);
      case ROW -> new VectorRow(type.children(), (StructVector) vector, row);
      case ARRAY -> array(type, (ListVector) vector, row);
      case MAP -> map(type, (ListVector) vector, row);
    };
  }

  /** Flink hands the array itself to user code, as an Integer[] for example. */
  private static Object[] newArray(ColumnType element, int length) {
    return switch (element.kind()) {
      case BOOLEAN -> new Boolean[length];
      case TINYINT -> new Byte[length];
      case SMALLINT -> new Short[length];
      case INT, DATE, TIME -> new Integer[length];
      case BIGINT -> new Long[length];
      case FLOAT -> new Float[length];
      case DOUBLE -> new Double[length];
      case DECIMAL -> new DecimalData[length];
      case TIMESTAMP, TIMESTAMP_LTZ -> new TimestampData[length];
      case STRING -> new StringData[length];
      case BYTES -> new byte[length][];
      case ROW -> new RowData[length];
      case ARRAY -> new ArrayData[length];
      case MAP -> new MapData[length];
    };
  }
}
