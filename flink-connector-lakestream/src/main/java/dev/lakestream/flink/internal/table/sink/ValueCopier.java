package dev.lakestream.flink.internal.table.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;

/**
 * Appends Flink's values of one type to one vector. Each type has two getters, because rows and
 * arrays share no interface, and Flink's own getters box every number.
 */
final class ValueCopier {
  private static final long MICROS_PER_MILLI = 1000;
  private static final int NANOS_PER_MICRO = 1000;

  private final ValueVector vector;
  private final ObjIntConsumer<RowData> fromRow;
  private final ObjIntConsumer<ArrayData> fromArray;

  private interface LongGetter<C> {
    long get(C container, int position);
  }

  private interface DoubleGetter<C> {
    double get(C container, int position);
  }

  private interface Getter<C, V> {
    V get(C container, int position);
  }

  private ValueCopier(
      ValueVector vector, ObjIntConsumer<RowData> fromRow, ObjIntConsumer<ArrayData> fromArray) {
    this.vector = vector;
    this.fromRow = fromRow;
    this.fromArray = fromArray;
  }

  /** The stream and the column's path are for errors. */
  static ValueCopier of(StreamId stream, String path, ColumnType type, ValueVector vector) {
    return new Target(stream, path, type, vector).copier();
  }

  void copy(RowData row, int position) {
    if (row.isNullAt(position)) {
      vector.appendNull();
    } else {
      fromRow.accept(row, position);
    }
  }

  private void copy(ArrayData array, int position) {
    if (array.isNullAt(position)) {
      vector.appendNull();
    } else {
      fromArray.accept(array, position);
    }
  }

  private record Target(StreamId stream, String path, ColumnType type, ValueVector vector) {
    ValueCopier copier() {
      int precision = type.precision();
      int scale = type.scale();
      return switch (type.kind()) {
        case BOOLEAN ->
            longs((row, i) -> row.getBoolean(i) ? 1 : 0, (array, i) -> array.getBoolean(i) ? 1 : 0);
        case TINYINT -> longs(RowData::getByte, ArrayData::getByte);
        case SMALLINT -> longs(RowData::getShort, ArrayData::getShort);
        case INT, DATE -> longs(RowData::getInt, ArrayData::getInt);
        case BIGINT -> longs(RowData::getLong, ArrayData::getLong);
        case FLOAT -> doubles(RowData::getFloat, ArrayData::getFloat);
        case DOUBLE -> doubles(RowData::getDouble, ArrayData::getDouble);
        case DECIMAL ->
            objects(
                (row, i) -> row.getDecimal(i, precision, scale),
                (array, i) -> array.getDecimal(i, precision, scale),
                this::appendDecimal);
        case TIME ->
            longs(
                (row, i) -> row.getInt(i) * MICROS_PER_MILLI,
                (array, i) -> array.getInt(i) * MICROS_PER_MILLI);
        case TIMESTAMP, TIMESTAMP_LTZ ->
            longs(
                (row, i) -> micros(row.getTimestamp(i, precision)),
                (array, i) -> micros(array.getTimestamp(i, precision)));
        case STRING -> objects(RowData::getString, ArrayData::getString, this::appendString);
        case BYTES ->
            objects(RowData::getBinary, ArrayData::getBinary, ((BytesVector) vector)::append);
        case ROW -> rows((StructVector) vector);
        case ARRAY -> arrays((ListVector) vector);
        case MAP -> maps((ListVector) vector);
      };
    }

    private ValueCopier longs(LongGetter<RowData> ofRow, LongGetter<ArrayData> ofArray) {
      LongVector longs = (LongVector) vector;
      return new ValueCopier(
          vector,
          (row, i) -> longs.append(ofRow.get(row, i)),
          (array, i) -> longs.append(ofArray.get(array, i)));
    }

    private ValueCopier doubles(DoubleGetter<RowData> ofRow, DoubleGetter<ArrayData> ofArray) {
      DoubleVector doubles = (DoubleVector) vector;
      return new ValueCopier(
          vector,
          (row, i) -> doubles.append(ofRow.get(row, i)),
          (array, i) -> doubles.append(ofArray.get(array, i)));
    }

    private <V> ValueCopier objects(
        Getter<RowData, V> ofRow, Getter<ArrayData, V> ofArray, Consumer<V> append) {
      return new ValueCopier(
          vector,
          (row, i) -> append.accept(ofRow.get(row, i)),
          (array, i) -> append.accept(ofArray.get(array, i)));
    }

    private ValueCopier rows(StructVector rows) {
      ValueCopier[] fields = new ValueCopier[rows.fieldCount()];
      for (int i = 0; i < fields.length; i++) {
        fields[i] = child(i, rows.field(i));
      }
      return objects(
          (row, i) -> row.getRow(i, fields.length),
          (array, i) -> array.getRow(i, fields.length),
          (RowData row) -> {
            for (int i = 0; i < fields.length; i++) {
              fields[i].copy(row, i);
            }
            rows.finishRow();
          });
    }

    private ValueCopier arrays(ListVector lists) {
      ValueCopier element = child(0, lists.elements());
      return objects(
          RowData::getArray,
          ArrayData::getArray,
          (ArrayData array) -> {
            for (int i = 0; i < array.size(); i++) {
              element.copy(array, i);
            }
            lists.finishList();
          });
    }

    private ValueCopier maps(ListVector lists) {
      StructVector entries = (StructVector) lists.elements();
      ValueCopier key = child(0, entries.field(0));
      ValueCopier value = child(1, entries.field(1));
      return objects(
          RowData::getMap,
          ArrayData::getMap,
          (MapData map) -> {
            ArrayData keys = map.keyArray();
            ArrayData values = map.valueArray();
            for (int i = 0; i < map.size(); i++) {
              key.copy(keys, i);
              value.copy(values, i);
              entries.finishRow();
            }
            lists.finishList();
          });
    }

    private ValueCopier child(int index, ValueVector childVector) {
      Column child = type.children().get(index);
      return of(stream, path + "." + child.name(), child.type(), childVector);
    }

    private void appendString(StringData text) {
      BinaryStringData utf8 = (BinaryStringData) text;
      BytesVector bytes = (BytesVector) vector;
      int length = utf8.getSizeInBytes();
      int start = bytes.appendBlank(length);
      BinarySegmentUtils.copyToBytes(
          utf8.getSegments(), utf8.getOffset(), bytes.data(), start, length);
    }

    private void appendDecimal(DecimalData given) {
      try {
        // A generic row hands over whatever its producer made, at any scale.
        DecimalData value =
            given.scale() == type.scale()
                ? given
                : DecimalData.fromBigDecimal(
                    given.toBigDecimal().setScale(type.scale()), type.precision(), type.scale());
        if (value == null) {
          throw misfit(given);
        } else if (vector instanceof LongVector longs) {
          longs.append(value.toUnscaledLong());
        } else {
          ((BytesVector) vector).append(value.toUnscaledBytes());
        }
      } catch (ArithmeticException e) {
        throw misfit(given);
      }
    }

    private long micros(TimestampData time) {
      if (time.getNanoOfMillisecond() % NANOS_PER_MICRO != 0) {
        throw misfit(time);
      }
      try {
        return Math.addExact(
            Math.multiplyExact(time.getMillisecond(), MICROS_PER_MILLI),
            time.getNanoOfMillisecond() / NANOS_PER_MICRO);
      } catch (ArithmeticException e) {
        throw misfit(time);
      }
    }

    private LakestreamException misfit(Object value) {
      return INVALID.error(
          "Cannot write a row to stream %s: column '%s' of type %s cannot hold %s exactly. Correct or cast the value.",
          stream, path, type, value);
    }
  }
}
