package dev.lakestream.internal.parquet;

import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Decodes the values of one page into vectors. It sees no nulls. */
abstract class ValueDecoder {
  /**
   * Appends {@code count} values, or fewer byte strings once the vector takes {@code maxBytes}.
   * Always at least one.
   */
  abstract void append(ValueVector vector, int count, long maxBytes);

  /** For values that need no dictionary, to be appended to vectors like the sample. */
  static ValueDecoder of(ColumnDescriptor column, ChunkPages.Values values, ValueVector sample) {
    PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
    ByteBuffer bytes = values.bytes().slice().order(ByteOrder.LITTLE_ENDIAN);
    if (values.encoding() == Encoding.PLAIN && type == PrimitiveTypeName.BINARY) {
      return new PlainBytes(bytes);
    } else if (values.encoding() == Encoding.PLAIN && !(sample instanceof BytesVector)) {
      return new PlainNumbers(type, bytes);
    }
    ValuesReader reader = values.encoding().getValuesReader(column, ValuesType.VALUES);
    try {
      reader.initFromPage(values.mostCount(), ByteBufferInputStream.wrap(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    return new ByParquet(type, reader);
  }

  static ValueDecoder ofIds(ChunkPages.Values ids, ValueVector dictionary) {
    ByteBuffer bytes = ids.bytes().slice();
    // A page of nulls may have no bytes at all.
    return new Ids(new HybridRuns(bytes, bytes.hasRemaining() ? bytes.get() : 1), dictionary);
  }

  private static final class PlainNumbers extends ValueDecoder {
    private final PrimitiveTypeName type;
    private final ByteBuffer bytes;
    private int next;

    PlainNumbers(PrimitiveTypeName type, ByteBuffer bytes) {
      this.type = type;
      this.bytes = bytes;
    }

    @Override
    void append(ValueVector vector, int count, long maxBytes) {
      int from = next;
      int until = next += count;
      if (vector instanceof DoubleVector doubles) {
        require(type == PrimitiveTypeName.FLOAT || type == PrimitiveTypeName.DOUBLE);
        for (int i = from; i < until; i++) {
          doubles.append(
              type == PrimitiveTypeName.FLOAT
                  ? bytes.getFloat(i * Float.BYTES)
                  : bytes.getDouble(i * Double.BYTES));
        }
        return;
      }
      LongVector longs = (LongVector) vector;
      int shift = longs.appendBlank(count) - from;
      long[] target = longs.data();
      if (type == PrimitiveTypeName.INT64) {
        for (int i = from; i < until; i++) {
          target[shift + i] = bytes.getLong(i * Long.BYTES);
        }
      } else if (type == PrimitiveTypeName.INT32) {
        for (int i = from; i < until; i++) {
          target[shift + i] = bytes.getInt(i * Integer.BYTES);
        }
      } else {
        require(type == PrimitiveTypeName.BOOLEAN);
        for (int i = from; i < until; i++) {
          target[shift + i] = (bytes.get(i >>> 3) >> (i & 7)) & 1;
        }
      }
    }

    private static void require(boolean matches) {
      Damage.require(matches, "a column is not of its field's type");
    }
  }

  private static final class PlainBytes extends ValueDecoder {
    private final ByteBuffer bytes;

    PlainBytes(ByteBuffer bytes) {
      this.bytes = bytes;
    }

    @Override
    void append(ValueVector vector, int count, long maxBytes) {
      BytesVector strings = (BytesVector) vector;
      int position = bytes.position();
      int left = count;
      do {
        int length = bytes.getInt(position);
        position += Integer.BYTES;
        Damage.require(length >= 0 && length <= bytes.limit() - position, "a value is cut short");
        strings.appendShared(bytes.array(), bytes.arrayOffset() + position, length);
        position += length;
      } while (--left > 0 && strings.sizeInBytes() < maxBytes);
      bytes.position(position);
    }
  }

  private static final class Ids extends ValueDecoder {
    private static final int MOST_AT_ONCE = 1024;

    private final HybridRuns runs;
    private final ValueVector dictionary;
    private final int[] ids = new int[MOST_AT_ONCE];
    // Read from the runs, and not yet appended.
    private int next;
    private int end;

    Ids(HybridRuns runs, ValueVector dictionary) {
      this.runs = runs;
      this.dictionary = dictionary;
    }

    @Override
    void append(ValueVector vector, int count, long maxBytes) {
      int wanted = vector.size() + count;
      do {
        int left = wanted - vector.size();
        if (next == end) {
          readIds(Math.min(left, MOST_AT_ONCE));
        }
        appendUntil(vector, Math.min(end, next + left), maxBytes);
      } while (vector.size() < wanted && vector.sizeInBytes() < maxBytes);
    }

    private void readIds(int count) {
      runs.read(ids, count);
      next = 0;
      end = count;
      int outside = 0;
      int last = dictionary.size() - 1;
      for (int i = 0; i < count; i++) {
        outside |= ids[i] | (last - ids[i]);
      }
      Damage.require(outside >= 0, "a value is not in its column's dictionary");
    }

    private void appendUntil(ValueVector vector, int until, long maxBytes) {
      int i = next;
      if (vector instanceof LongVector longs) {
        int shift = longs.appendBlank(until - i) - i;
        long[] target = longs.data();
        long[] known = ((LongVector) dictionary).data();
        for (; i < until; i++) {
          target[shift + i] = known[ids[i]];
        }
      } else if (vector instanceof BytesVector strings) {
        BytesVector known = (BytesVector) dictionary;
        do {
          strings.appendShared(known.data(), known.start(ids[i]), known.length(ids[i]));
        } while (++i < until && strings.sizeInBytes() < maxBytes);
      } else {
        for (; i < until; i++) {
          ((DoubleVector) vector).append(((DoubleVector) dictionary).get(ids[i]));
        }
      }
      next = i;
    }
  }

  /** Wide decimals, and the encodings that Parquet's readers unpack a page at a time anyway. */
  private static final class ByParquet extends ValueDecoder {
    private final PrimitiveTypeName type;
    private final ValuesReader reader;

    ByParquet(PrimitiveTypeName type, ValuesReader reader) {
      this.type = type;
      this.reader = reader;
    }

    @Override
    void append(ValueVector vector, int count, long maxBytes) {
      if (vector instanceof LongVector longs) {
        for (int i = 0; i < count; i++) {
          longs.append(nextWhole());
        }
      } else if (vector instanceof DoubleVector doubles) {
        for (int i = 0; i < count; i++) {
          doubles.append(
              type == PrimitiveTypeName.FLOAT ? reader.readFloat() : reader.readDouble());
        }
      } else {
        int left = count;
        do {
          appendBytes((BytesVector) vector);
        } while (--left > 0 && vector.sizeInBytes() < maxBytes);
      }
    }

    private long nextWhole() {
      if (type == PrimitiveTypeName.BOOLEAN) {
        return reader.readBoolean() ? 1 : 0;
      }
      return type == PrimitiveTypeName.INT32 ? reader.readInteger() : reader.readLong();
    }

    private void appendBytes(BytesVector vector) {
      if (type == PrimitiveTypeName.INT32 || type == PrimitiveTypeName.INT64) {
        // A decimal that has been widened since.
        vector.append(BigInteger.valueOf(nextWhole()).toByteArray());
        return;
      }
      ByteBuffer value = reader.readBytes().toByteBuffer();
      if (type == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY) {
        skipSignPadding(value);
      }
      int length = value.remaining();
      int start = vector.appendBlank(length);
      value.get(vector.data(), start, length);
    }

    /** Leaves the shortest form of a decimal, which is the one that BigInteger gives. */
    private static void skipSignPadding(ByteBuffer decimal) {
      while (decimal.remaining() > 1
          && decimal.get(decimal.position()) == decimal.get(decimal.position() + 1) >> 7) {
        decimal.get();
      }
    }
  }
}
