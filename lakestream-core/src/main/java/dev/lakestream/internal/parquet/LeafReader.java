package dev.lakestream.internal.parquet;

import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** A position in one Parquet column, from which values are copied to vectors. */
final class LeafReader {
  private static final PrimitiveConverter NO_CONVERTER = new PrimitiveConverter() {};

  private final ColumnDescriptor descriptor;
  private final PrimitiveTypeName type;
  private final int defined;

  @SuppressWarnings("NullAway.Init") // Set by open, before any other call.
  private ColumnReader column;

  LeafReader(ColumnDescriptor descriptor) {
    this.descriptor = descriptor;
    this.type = descriptor.getPrimitiveType().getPrimitiveTypeName();
    this.defined = descriptor.getMaxDefinitionLevel();
  }

  ColumnDescriptor descriptor() {
    return descriptor;
  }

  /** Moves to a row of a row group. */
  void open(ParquetFileReader pages, long firstRow) throws IOException {
    // Pages can be read only once, and a column may be read twice, so each reader gets its own.
    pages.setRequestedSchema(List.of(descriptor));
    PageReadStore rowGroup = pages.readRowGroup(0);
    column =
        new ColumnReaderImpl(descriptor, rowGroup.getPageReader(descriptor), NO_CONVERTER, null);
    for (long row = 0; row < firstRow; row++) {
      skip(0);
    }
  }

  int definition() {
    return column.getCurrentDefinitionLevel();
  }

  int repetition() {
    return column.getCurrentRepetitionLevel();
  }

  /** Passes an entry that has no value. */
  void consume() {
    column.consume();
  }

  /** Passes one value of an enclosing field that repeats at that level, or one row for level 0. */
  void skip(int level) {
    do {
      if (definition() == defined) {
        column.skip();
      }
      column.consume();
    } while (repetition() > level);
  }

  long nextLong() {
    long value = column.getLong();
    column.consume();
    return value;
  }

  /** Appends values until the vector has {@code rows}, or byte strings take {@code maxBytes}. */
  void fill(ValueVector vector, int rows, long maxBytes) {
    if (vector instanceof LongVector longs) {
      fillLongs(longs, rows);
    } else if (vector instanceof DoubleVector doubles) {
      fillDoubles(doubles, rows);
    } else {
      fillBytes((BytesVector) vector, rows, maxBytes);
    }
  }

  private void fillLongs(LongVector vector, int rows) {
    ColumnReader values = column;
    for (int row = vector.size(); row < rows; row++) {
      if (values.getCurrentDefinitionLevel() < defined) {
        vector.appendNull();
      } else if (type == PrimitiveTypeName.INT64) {
        vector.append(values.getLong());
      } else if (type == PrimitiveTypeName.INT32) {
        vector.append(values.getInteger());
      } else {
        vector.append(values.getBoolean() ? 1 : 0);
      }
      values.consume();
    }
  }

  private void fillDoubles(DoubleVector vector, int rows) {
    ColumnReader values = column;
    for (int row = vector.size(); row < rows; row++) {
      if (values.getCurrentDefinitionLevel() < defined) {
        vector.appendNull();
      } else {
        vector.append(type == PrimitiveTypeName.FLOAT ? values.getFloat() : values.getDouble());
      }
      values.consume();
    }
  }

  private void fillBytes(BytesVector vector, int rows, long maxBytes) {
    ColumnReader values = column;
    for (int row = vector.size(); row < rows && vector.sizeInBytes() < maxBytes; row++) {
      if (values.getCurrentDefinitionLevel() < defined) {
        vector.appendNull();
      } else if (type == PrimitiveTypeName.INT32 || type == PrimitiveTypeName.INT64) {
        // A decimal that has been widened since.
        vector.append(
            BigInteger.valueOf(
                    type == PrimitiveTypeName.INT32 ? values.getInteger() : values.getLong())
                .toByteArray());
      } else {
        ByteBuffer value = values.getBinary().toByteBuffer();
        if (type == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY) {
          skipSignPadding(value);
        }
        int length = value.remaining();
        int start = vector.appendBlank(length);
        value.get(vector.data(), start, length);
      }
      values.consume();
    }
  }

  /** Leaves the shortest form of a decimal, which is the one that BigInteger gives. */
  private static void skipSignPadding(ByteBuffer decimal) {
    while (decimal.remaining() > 1
        && decimal.get(decimal.position()) == decimal.get(decimal.position() + 1) >> 7) {
      decimal.get();
    }
  }
}
