package dev.lakestream.internal.codec;

import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.Utf8;
import dev.lakestream.internal.codec.base.ValueCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.StructVector;

/** A record's bytes as one column of type BYTES or STRING. */
final class RawCodec implements ValueCodec {
  private final String name;
  private final boolean isText;
  private final Utf8 utf8 = new Utf8();

  RawCodec(Column column) {
    name = column.name();
    isText = column.type().equals(ColumnType.STRING);
  }

  @Override
  public void decode(byte[] data, int start, int length, StructVector rows) {
    checkText(data, start, length);
    ((BytesVector) rows.field(0)).append(data, start, length);
    rows.finishRow();
  }

  @Override
  public void encode(StructVector rows, int row, ByteBuilder out) {
    BytesVector values = (BytesVector) rows.field(0);
    if (values.isNull(row)) {
      throw new Misfit("the raw format has no bytes for null").inField(name);
    }
    checkText(values.data(), values.start(row), values.length(row));
    out.write(values.data(), values.start(row), values.length(row));
  }

  private void checkText(byte[] data, int start, int length) {
    try {
      if (isText) {
        utf8.check(data, start, length);
      }
    } catch (Misfit misfit) {
      throw misfit.inField(name);
    }
  }
}
