package dev.lakestream.flink.internal.table.source;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.variant.Variant;

/** One row of a batch's vectors. It copies nothing and never moves, so it is safe to keep. */
final class VectorRow implements RowData {
  private final List<Column> columns;
  private final StructVector vectors;
  private final int row;
  private RowKind kind = RowKind.INSERT;

  /** The vectors may have more fields, after those of the columns. */
  VectorRow(List<Column> columns, StructVector vectors, int row) {
    this.columns = columns;
    this.vectors = vectors;
    this.row = row;
  }

  @Override
  public int getArity() {
    return columns.size();
  }

  @Override
  public RowKind getRowKind() {
    return kind;
  }

  @Override
  public void setRowKind(RowKind newKind) {
    kind = newKind;
  }

  @Override
  public boolean isNullAt(int field) {
    return vectors.field(field).isNull(row);
  }

  @Override
  public boolean getBoolean(int field) {
    return getLong(field) != 0;
  }

  @Override
  public byte getByte(int field) {
    return (byte) getLong(field);
  }

  @Override
  public short getShort(int field) {
    return (short) getLong(field);
  }

  @Override
  public int getInt(int field) {
    long value = getLong(field);
    return type(field).kind() == ColumnType.Kind.TIME ? VectorValues.time(value) : (int) value;
  }

  @Override
  public long getLong(int field) {
    return ((LongVector) vectors.field(field)).get(row);
  }

  @Override
  public float getFloat(int field) {
    return (float) getDouble(field);
  }

  @Override
  public double getDouble(int field) {
    return ((DoubleVector) vectors.field(field)).get(row);
  }

  @Override
  public StringData getString(int field) {
    return VectorValues.string((BytesVector) vectors.field(field), row);
  }

  @Override
  public DecimalData getDecimal(int field, int precision, int scale) {
    return VectorValues.decimal(type(field), vectors.field(field), row);
  }

  @Override
  public TimestampData getTimestamp(int field, int precision) {
    return VectorValues.timestamp(getLong(field));
  }

  @Override
  public byte[] getBinary(int field) {
    return ((BytesVector) vectors.field(field)).copy(row);
  }

  @Override
  public ArrayData getArray(int field) {
    return VectorValues.array(type(field), (ListVector) vectors.field(field), row);
  }

  @Override
  public MapData getMap(int field) {
    return VectorValues.map(type(field), (ListVector) vectors.field(field), row);
  }

  @Override
  public RowData getRow(int field, int fieldCount) {
    return new VectorRow(type(field).children(), (StructVector) vectors.field(field), row);
  }

  @Override
  public <T> RawValueData<T> getRawValue(int field) {
    throw new UnsupportedOperationException("A stream has no RAW column");
  }

  @Override
  public Variant getVariant(int field) {
    throw new UnsupportedOperationException("A stream has no VARIANT column");
  }

  private ColumnType type(int field) {
    return columns.get(field).type();
  }
}
