package dev.lakestream.internal.codec.protobuf;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.BinaryOutput;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.NumberParser;
import dev.lakestream.internal.codec.base.Numbers;
import dev.lakestream.internal.codec.base.Unscaled;
import dev.lakestream.internal.codec.base.Utf8;
import dev.lakestream.internal.codec.json.JsonText;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A Protobuf scalar or enum. Of several occurrences, the last counts. */
abstract class ScalarValue implements ProtoValue {
  final int wireType;

  private ScalarValue(ProtoType type) {
    wireType = type.wireType();
  }

  static ScalarValue of(ProtoType type, ColumnType column) {
    if (type instanceof ProtoType.Enumeration enumeration) {
      return new Symbol(enumeration);
    }
    ProtoType.Scalar scalar = (ProtoType.Scalar) type;
    return switch (scalar) {
      case FLOAT, DOUBLE -> new Floating(scalar);
      case UINT64, FIXED64 -> new Unsigned(scalar);
      case STRING, BYTES ->
          column.kind() == Kind.DECIMAL ? new DecimalText(column) : new Bytes(scalar);
      default -> new Whole(scalar, column);
    };
  }

  /** Appends the value at the input's position. A string or bytes is all that remains. */
  abstract void read(BinaryInput in, ValueVector vector);

  @Override
  public final void read(Occurrences found, int first, int last, ValueVector vector) {
    read(found.open(last, wireType), vector);
  }

  final long readBits(BinaryInput in) {
    return switch (wireType) {
      case Tags.FIXED32 -> in.fixed32();
      case Tags.FIXED64 -> in.fixed64();
      default -> in.varint();
    };
  }

  final void writeBits(long bits, ByteBuilder out) {
    switch (wireType) {
      case Tags.FIXED32 -> BinaryOutput.fixed(bits, Integer.BYTES, out);
      case Tags.FIXED64 -> BinaryOutput.fixed(bits, Long.BYTES, out);
      default -> BinaryOutput.varint(bits, out);
    }
  }

  /** Some writers leave a negative int32 without its upper half. */
  private static long int32(long bits) {
    return bits >>> Integer.SIZE == 0 ? (int) bits : bits;
  }

  private static final class Whole extends ScalarValue {
    private final ProtoType.Scalar type;
    private final Numbers numbers;

    Whole(ProtoType.Scalar type, ColumnType column) {
      super(type);
      this.type = type;
      this.numbers = new Numbers(column, column.kind() == Kind.TIME ? 1000 : 1);
    }

    @Override
    void read(BinaryInput in, ValueVector vector) {
      long value =
          switch (type) {
            case SINT32, SINT64 -> in.zigzag();
            case BOOL -> in.varint() == 0 ? 0 : 1;
            case INT32 -> int32(in.varint());
            case UINT32 -> uint32(in.varint());
            case FIXED32 -> Integer.toUnsignedLong(in.fixed32());
            default -> readBits(in);
          };
      ((LongVector) vector).append(numbers.toVector(value));
    }

    @Override
    public void write(ValueVector vector, int row, ByteBuilder out) {
      long value = numbers.fromVector(((LongVector) vector).get(row));
      switch (type) {
        case SINT32, SINT64 -> BinaryOutput.zigzag(value, out);
        case UINT32, FIXED32 -> writeBits(uint32(value), out);
        default -> writeBits(value, out);
      }
    }

    private static long uint32(long value) {
      if (value >>> Integer.SIZE != 0) {
        throw new Misfit(value + " is out of range for an unsigned 32-bit integer");
      }
      return value;
    }
  }

  private static final class Unsigned extends ScalarValue {
    private final Unscaled value;

    Unsigned(ProtoType.Scalar type) {
      super(type);
      value = new Unscaled(type.columnType());
    }

    @Override
    void read(BinaryInput in, ValueVector vector) {
      value.loadUnsigned(readBits(in));
      value.appendTo(vector);
    }

    @Override
    public void write(ValueVector vector, int row, ByteBuilder out) {
      value.load(vector, row);
      writeBits(value.toUnsigned(), out);
    }
  }

  private static final class Floating extends ScalarValue {
    Floating(ProtoType.Scalar type) {
      super(type);
    }

    @Override
    void read(BinaryInput in, ValueVector vector) {
      long bits = readBits(in);
      ((DoubleVector) vector)
          .append(
              wireType == Tags.FIXED32
                  ? Float.intBitsToFloat((int) bits)
                  : Double.longBitsToDouble(bits));
    }

    @Override
    public void write(ValueVector vector, int row, ByteBuilder out) {
      double value = ((DoubleVector) vector).get(row);
      writeBits(
          wireType == Tags.FIXED32 ? Numbers.floatBits(value) : Double.doubleToLongBits(value),
          out);
    }
  }

  private static final class Bytes extends ScalarValue {
    private final @Nullable Utf8 text;

    Bytes(ProtoType.Scalar type) {
      super(type);
      text = type == ProtoType.Scalar.STRING ? new Utf8() : null;
    }

    @Override
    void read(BinaryInput in, ValueVector vector) {
      if (text != null) {
        text.check(in.data(), in.position(), in.remaining());
      }
      ((BytesVector) vector).append(in.data(), in.position(), in.remaining());
    }

    @Override
    public void write(ValueVector vector, int row, ByteBuilder out) {
      BytesVector values = (BytesVector) vector;
      if (text != null) {
        text.check(values.data(), values.start(row), values.length(row));
      }
      out.write(values.data(), values.start(row), values.length(row));
    }
  }

  /** A declared DECIMAL, which Protobuf has no type for. */
  private static final class DecimalText extends ScalarValue {
    private final ColumnType type;
    private final Unscaled unscaled;
    private final NumberParser parser = new NumberParser();
    private final char[] text = new char[128];

    DecimalText(ColumnType type) {
      super(ProtoType.Scalar.STRING);
      this.type = type;
      this.unscaled = new Unscaled(type);
    }

    @Override
    void read(BinaryInput in, ValueVector vector) {
      int length = Math.min(in.remaining(), text.length);
      for (int i = 0; i < length; i++) {
        text[i] = (char) (in.data()[in.position() + i] & 0xff);
      }
      try {
        if (length < in.remaining() || !parser.scan(text, 0, length)) {
          throw new Misfit("expected a number of up to " + text.length + " characters");
        } else if (vector instanceof LongVector longs) {
          longs.append(parser.unscaled(type.precision(), type.scale()));
        } else {
          parser.appendWide(type.precision(), type.scale(), (BytesVector) vector);
        }
      } catch (Misfit misfit) {
        throw misfit.about('"' + new String(text, 0, length) + '"', type);
      }
    }

    @Override
    public void write(ValueVector vector, int row, ByteBuilder out) {
      unscaled.load(vector, row);
      if (vector instanceof LongVector longs) {
        JsonText.decimal(longs.get(row), type.scale(), out);
      } else {
        out.write(unscaled.toDecimal().toPlainString().getBytes(US_ASCII));
      }
    }
  }

  /** A number that the enum does not name is its digits, which no name can be. */
  private static final class Symbol extends ScalarValue {
    private final Map<String, Integer> numbers;
    private final int[] known;
    private final byte[][] names;
    private final Numbers range = new Numbers(ColumnType.INT, 1);

    Symbol(ProtoType.Enumeration type) {
      super(type);
      numbers = type.numbers();
      Map<Integer, byte[]> firstNames = new TreeMap<>();
      numbers.forEach((name, number) -> firstNames.putIfAbsent(number, name.getBytes(UTF_8)));
      known = firstNames.keySet().stream().mapToInt(Integer::intValue).toArray();
      names = firstNames.values().toArray(byte[][]::new);
    }

    @Override
    void read(BinaryInput in, ValueVector vector) {
      int number = (int) range.toVector(int32(in.varint()));
      int index = Arrays.binarySearch(known, number);
      ((BytesVector) vector)
          .append(index >= 0 ? names[index] : Integer.toString(number).getBytes(US_ASCII));
    }

    @Override
    public void write(ValueVector vector, int row, ByteBuilder out) {
      String name = ((BytesVector) vector).string(row);
      Integer number = numbers.get(name);
      try {
        writeBits(number == null ? Integer.parseInt(name) : number, out);
      } catch (NumberFormatException e) {
        throw Misfit.notInEnum(name);
      }
    }
  }
}
