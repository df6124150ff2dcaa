package dev.lakestream.internal.parquet;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/** Shreds one field's values into its Parquet columns, for one row group. */
abstract class FieldWriter {
  private final String name;
  private final boolean optional;

  /** The definition level of a value that is not null. */
  final int defined;

  private FieldWriter(MessageType schema, String[] path) {
    this.name = String.join(".", path);
    this.optional = schema.getType(path).isRepetition(Repetition.OPTIONAL);
    this.defined = schema.getMaxDefinitionLevel(path);
  }

  /** Writers for the fields of the group at the path. */
  static FieldWriter[] fieldsOf(
      MessageType schema, Function<ColumnDescriptor, ChunkWriter> chunks, String... path) {
    return schema.getType(path).asGroupType().getFields().stream()
        .map(field -> of(schema, chunks, child(path, field)))
        .toArray(FieldWriter[]::new);
  }

  private static FieldWriter of(
      MessageType schema, Function<ColumnDescriptor, ChunkWriter> chunks, String[] path) {
    Type type = schema.getType(path);
    if (type.isPrimitive()) {
      return new Leaf(schema, chunks, path);
    }
    return type.getLogicalTypeAnnotation() == null
        ? new Struct(schema, chunks, path)
        : new Repeated(schema, chunks, path);
  }

  private static String[] child(String[] path, Type field) {
    return Stream.concat(Stream.of(path), Stream.of(field.getName())).toArray(String[]::new);
  }

  /** Writes the rows in [from, until) of a top-level column. */
  final void writeRows(ValueVector vector, int from, int until) {
    if (vector.nullCount() == 0) {
      writeValues(vector, from, until);
    } else if (vector.nullCount() == vector.size()) {
      writeNulls(0, until - from);
    } else {
      for (int row = from; row < until; row++) {
        write(vector, row, 0);
      }
    }
  }

  /** The same for rows of which none is null. */
  void writeValues(ValueVector vector, int from, int until) {
    for (int row = from; row < until; row++) {
      writeValue(vector, row, 0);
    }
  }

  final void write(ValueVector vector, int row, int repetition) {
    if (vector.isNull(row)) {
      writeNulls(repetition, 1);
    } else {
      writeValue(vector, row, repetition);
    }
  }

  private void writeNulls(int repetition, int count) {
    if (!optional) {
      throw refused("it is NOT NULL, and the value is null");
    }
    writeAbsent(repetition, defined - 1, count);
  }

  final LakestreamException refused(String cause) {
    return INVALID.error(
        "Cannot write column '%s' to Parquet: %s. Give it values of its type.", name, cause);
  }

  abstract void writeValue(ValueVector vector, int row, int repetition);

  /** Tells every column under this field that its path is defined only as far as that level. */
  abstract void writeAbsent(int repetition, int definition, int count);

  private static final class Struct extends FieldWriter {
    private final FieldWriter[] fields;

    Struct(MessageType schema, Function<ColumnDescriptor, ChunkWriter> chunks, String[] path) {
      super(schema, path);
      fields = fieldsOf(schema, chunks, path);
    }

    @Override
    void writeValue(ValueVector vector, int row, int repetition) {
      for (int i = 0; i < fields.length; i++) {
        fields[i].write(((StructVector) vector).field(i), row, repetition);
      }
    }

    @Override
    void writeAbsent(int repetition, int definition, int count) {
      for (FieldWriter field : fields) {
        field.writeAbsent(repetition, definition, count);
      }
    }
  }

  /** An array or a map. */
  private static final class Repeated extends FieldWriter {
    private final FieldWriter element;
    private final int repeated;

    Repeated(MessageType schema, Function<ColumnDescriptor, ChunkWriter> chunks, String[] path) {
      super(schema, path);
      GroupType entry = schema.getType(path).asGroupType().getType(0).asGroupType();
      String[] entryPath = child(path, entry);
      repeated = schema.getMaxRepetitionLevel(entryPath);
      element =
          entry.getFieldCount() == 1
              ? of(schema, chunks, child(entryPath, entry.getType(0)))
              : new Struct(schema, chunks, entryPath);
    }

    @Override
    void writeValue(ValueVector vector, int row, int repetition) {
      ListVector lists = (ListVector) vector;
      int length = lists.length(row);
      if (length == 0) {
        writeAbsent(repetition, defined, 1);
      }
      for (int i = 0; i < length; i++) {
        element.write(lists.elements(), lists.start(row) + i, i == 0 ? repetition : repeated);
      }
    }

    @Override
    void writeAbsent(int repetition, int definition, int count) {
      element.writeAbsent(repetition, definition, count);
    }
  }

  private static final class Leaf extends FieldWriter {
    private final ChunkWriter chunk;
    private final PlainValues values;
    private final PrimitiveTypeName type;
    private final byte[] decimal;

    Leaf(MessageType schema, Function<ColumnDescriptor, ChunkWriter> chunks, String[] path) {
      super(schema, path);
      ColumnDescriptor descriptor = schema.getColumnDescription(path);
      chunk = chunks.apply(descriptor);
      values = chunk.values();
      type = descriptor.getPrimitiveType().getPrimitiveTypeName();
      decimal = new byte[descriptor.getPrimitiveType().getTypeLength()];
    }

    @Override
    void writeValues(ValueVector vector, int from, int until) {
      chunk.addEntries(0, defined, until - from);
      if (type == PrimitiveTypeName.INT64) {
        values.addLongs(((LongVector) vector).data(), from, until);
        return;
      }
      for (int row = from; row < until; row++) {
        addValue(vector, row);
      }
    }

    @Override
    void writeValue(ValueVector vector, int row, int repetition) {
      chunk.addEntries(repetition, defined, 1);
      addValue(vector, row);
    }

    private void addValue(ValueVector vector, int row) {
      if (vector instanceof LongVector longs) {
        long value = longs.get(row);
        values.addBits(
            type == PrimitiveTypeName.INT32
                ? toInt(value)
                : type == PrimitiveTypeName.BOOLEAN && value != 0 ? 1 : value);
      } else if (vector instanceof DoubleVector doubles) {
        double value = doubles.get(row);
        values.addBits(
            type == PrimitiveTypeName.FLOAT
                ? Float.floatToIntBits((float) value)
                : Double.doubleToLongBits(value));
      } else if (type == PrimitiveTypeName.BINARY) {
        BytesVector strings = (BytesVector) vector;
        values.addString(strings.data(), strings.start(row), strings.length(row));
      } else {
        values.addEncoded(fixedWidth((BytesVector) vector, row), 0, decimal.length);
      }
    }

    @Override
    void writeAbsent(int repetition, int definition, int count) {
      chunk.addEntries(repetition, definition, count);
    }

    private int toInt(long value) {
      if (value != (int) value) {
        throw refused(value + " does not fit in 32 bits");
      }
      return (int) value;
    }

    /** A two's complement number of any length, with its sign extended or its padding dropped. */
    private byte[] fixedWidth(BytesVector bytes, int row) {
      byte[] data = bytes.data();
      int start = bytes.start(row);
      int end = start + bytes.length(row);
      byte sign = (byte) (start < end && data[start] < 0 ? -1 : 0);
      for (; end - start > decimal.length; start++) {
        if (data[start] != sign || (data[start + 1] ^ sign) < 0) {
          throw refused("a value has too many digits");
        }
      }
      int padding = decimal.length - (end - start);
      Arrays.fill(decimal, 0, padding, sign);
      System.arraycopy(data, start, decimal, padding, end - start);
      return decimal;
    }
  }
}
