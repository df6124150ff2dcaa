package dev.lakestream.internal.codec;

import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.Needs;
import dev.lakestream.internal.codec.base.Spelling;
import dev.lakestream.internal.codec.base.ValueCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;
import java.util.stream.IntStream;

/** Takes back what a format had appended when it met a misfit, and reports the record. */
final class CheckedCodec implements RowCodec {
  private final ValueCodec format;
  private final List<Column> columns;
  private final int[] required;

  /** {@code columns} may be NOT NULL where the format's own are not, as a primary key's are. */
  CheckedCodec(ValueCodec format, List<Column> columns) {
    this.format = format;
    this.columns = columns;
    this.required =
        IntStream.range(0, columns.size()).filter(i -> !columns.get(i).nullable()).toArray();
  }

  @Override
  public void decode(byte[] data, int start, int length, StructVector rows) {
    decode(data, start, length, rows, Needs.VALUES);
  }

  @Override
  public Spelling decode(byte[] data, int start, int length, StructVector rows, Needs needs) {
    int size = rows.size();
    try {
      Spelling spelling = format.decode(data, start, length, rows, needs);
      checkRequired(rows, size);
      return spelling;
    } catch (Misfit misfit) {
      rows.truncate(size);
      throw new BadRecordException(misfit.describe());
    }
  }

  @Override
  public void encode(StructVector rows, int row, ByteBuilder out) {
    int size = out.size();
    try {
      format.encode(rows, row, out);
      checkRequired(rows, row);
    } catch (Misfit misfit) {
      out.setSize(size);
      throw new BadRecordException(misfit.describe());
    }
  }

  private void checkRequired(StructVector rows, int row) {
    for (int index : required) {
      if (rows.field(index).isNull(row)) {
        throw Misfit.forbiddenNull().inField(columns.get(index).name());
      }
    }
  }
}
