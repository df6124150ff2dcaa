package dev.lakestream.internal.codec.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.BinaryOutput;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.Numbers;
import dev.lakestream.internal.codec.base.Unscaled;
import dev.lakestream.internal.codec.base.Utf8;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.LogicalType;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The Avro types that hold no others. */
final class AvroScalars {
  /** For a size: each value is preceded by its own. */
  private static final int VARIABLE = -1;

  private AvroScalars() {}

  static AvroValue of(Schema schema, ColumnType type) {
    int size = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : VARIABLE;
    return switch (schema.getType()) {
      case NULL -> new Nothing();
      case BOOLEAN -> new Truth(new Numbers(type, 1));
      case INT, LONG -> new Whole(new Numbers(type, countsMillis(schema) ? 1000 : 1));
      case FLOAT, DOUBLE -> new Floating(type.kind() == Kind.FLOAT);
      case ENUM -> new Symbol(schema.getEnumSymbols());
      case STRING -> new Bytes(size, new Utf8());
      default ->
          type.kind() == Kind.DECIMAL
              ? new Decimal(size, new Unscaled(type))
              : new Bytes(size, null);
    };
  }

  private static boolean countsMillis(Schema schema) {
    LogicalType logical = schema.getLogicalType();
    return logical != null
        && Set.of("time-millis", "timestamp-millis", "local-timestamp-millis")
            .contains(logical.getName());
  }

  private record Nothing() implements AvroValue {
    @Override
    public void read(BinaryInput in, ValueVector vector) {
      vector.appendNull();
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      throw Misfit.onlyNull();
    }

    @Override
    public void writeNull(ByteBuilder out) {}
  }

  private record Truth(Numbers numbers) implements AvroValue {
    @Override
    public void read(BinaryInput in, ValueVector vector) {
      ((LongVector) vector).append(numbers.toVector(in.data()[in.take(1)]));
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      out.write((int) numbers.fromVector(((LongVector) vector).get(row)));
    }
  }

  private record Whole(Numbers numbers) implements AvroValue {
    @Override
    public void read(BinaryInput in, ValueVector vector) {
      ((LongVector) vector).append(numbers.toVector(in.zigzag()));
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      BinaryOutput.zigzag(numbers.fromVector(((LongVector) vector).get(row)), out);
    }
  }

  private record Floating(boolean single) implements AvroValue {
    @Override
    public void read(BinaryInput in, ValueVector vector) {
      ((DoubleVector) vector)
          .append(
              single ? Float.intBitsToFloat(in.fixed32()) : Double.longBitsToDouble(in.fixed64()));
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      double value = ((DoubleVector) vector).get(row);
      if (single) {
        BinaryOutput.fixed(Numbers.floatBits(value), Float.BYTES, out);
      } else {
        BinaryOutput.fixed(Double.doubleToLongBits(value), Double.BYTES, out);
      }
    }
  }

  private record Bytes(int size, @Nullable Utf8 text) implements AvroValue {
    @Override
    public void read(BinaryInput in, ValueVector vector) {
      int start = in.take(size == VARIABLE ? in.zigzag() : size);
      int length = in.position() - start;
      if (text != null) {
        text.check(in.data(), start, length);
      }
      ((BytesVector) vector).append(in.data(), start, length);
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      BytesVector values = (BytesVector) vector;
      int length = values.length(row);
      if (text != null) {
        text.check(values.data(), values.start(row), length);
      }
      if (size == VARIABLE) {
        BinaryOutput.zigzag(length, out);
      } else if (length != size) {
        throw new Misfit("it has " + length + " bytes, where the schema fixes " + size);
      }
      out.write(values.data(), values.start(row), length);
    }
  }

  private record Decimal(int size, Unscaled value) implements AvroValue {
    @Override
    public void read(BinaryInput in, ValueVector vector) {
      int start = in.take(size == VARIABLE ? in.zigzag() : size);
      value.load(in.data(), start, in.position() - start);
      value.appendTo(vector);
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      value.load(vector, row);
      int length = value.shortestLength();
      if (size == VARIABLE) {
        BinaryOutput.zigzag(length, out);
      } else if (length > size) {
        throw new Misfit("it needs " + length + " bytes, where the schema fixes " + size);
      }
      value.write(Math.max(length, size), out);
    }
  }

  private static final class Symbol implements AvroValue {
    private final byte[][] symbols;
    private final Map<String, Integer> indexes = new HashMap<>();

    Symbol(List<String> names) {
      symbols = names.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
      names.forEach(name -> indexes.put(name, indexes.size()));
    }

    @Override
    public void read(BinaryInput in, ValueVector vector) {
      ((BytesVector) vector)
          .append(symbols[AvroValue.readIndex(in, symbols.length, "enum symbol")]);
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      String name = ((BytesVector) vector).string(row);
      Integer index = indexes.get(name);
      if (index == null) {
        throw Misfit.notInEnum(name);
      }
      BinaryOutput.zigzag(index, out);
    }
  }
}
