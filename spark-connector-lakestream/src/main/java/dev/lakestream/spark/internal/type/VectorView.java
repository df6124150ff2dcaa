package dev.lakestream.spark.internal.type;

import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** One of the core's vectors as a Spark column, with no copy. */
public final class VectorView extends ColumnVector {
  private final ValueVector vector;
  // A struct's fields, an array's elements, or a map's keys and values.
  private final ColumnVector[] children;

  private VectorView(DataType type, ValueVector vector) {
    super(type);
    this.vector = vector;
    if (type instanceof StructType struct) {
      children = fields(struct, (StructVector) vector);
    } else if (type instanceof ArrayType array) {
      children =
          new ColumnVector[] {
            new VectorView(array.elementType(), ((ListVector) vector).elements())
          };
    } else if (type instanceof MapType map) {
      StructVector entries = (StructVector) ((ListVector) vector).elements();
      children =
          new ColumnVector[] {
            new VectorView(map.keyType(), entries.field(0)),
            new VectorView(map.valueType(), entries.field(1))
          };
    } else {
      children = new ColumnVector[0];
    }
  }

  public static ColumnarBatch batchOf(StructType schema, StructVector rows) {
    return new ColumnarBatch(fields(schema, rows), rows.size());
  }

  private static ColumnVector[] fields(StructType type, StructVector rows) {
    ColumnVector[] fields = new ColumnVector[type.size()];
    Arrays.setAll(fields, i -> new VectorView(type.fields()[i].dataType(), rows.field(i)));
    return fields;
  }

  @Override
  public boolean hasNull() {
    return vector.nullCount() > 0;
  }

  @Override
  public int numNulls() {
    return vector.nullCount();
  }

  @Override
  public boolean isNullAt(int row) {
    return vector.isNull(row);
  }

  @Override
  public boolean getBoolean(int row) {
    return getLong(row) != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) getLong(row);
  }

  @Override
  public short getShort(int row) {
    return (short) getLong(row);
  }

  @Override
  public int getInt(int row) {
    return (int) getLong(row);
  }

  @Override
  public long getLong(int row) {
    return ((LongVector) vector).get(row);
  }

  @Override
  public float getFloat(int row) {
    return (float) getDouble(row);
  }

  @Override
  public double getDouble(int row) {
    return ((DoubleVector) vector).get(row);
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    if (vector instanceof BytesVector wide) {
      BigInteger unscaled = new BigInteger(wide.data(), wide.start(row), wide.length(row));
      return Decimal.apply(new BigDecimal(unscaled, scale), precision, scale);
    }
    return Decimal.createUnsafe(getLong(row), precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    BytesVector bytes = (BytesVector) vector;
    return isNullAt(row)
        ? null
        : UTF8String.fromBytes(bytes.data(), bytes.start(row), bytes.length(row));
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return ((BytesVector) vector).copyOrNull(row);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    ListVector lists = (ListVector) vector;
    return isNullAt(row)
        ? null
        : new ColumnarArray(children[0], lists.start(row), lists.length(row));
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    ListVector lists = (ListVector) vector;
    return isNullAt(row)
        ? null
        : new ColumnarMap(children[0], children[1], lists.start(row), lists.length(row));
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }

  /** Vectors are on the heap, so there is nothing to free. */
  @Override
  public void close() {}
}
