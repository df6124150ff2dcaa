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
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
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
  static FieldWriter[] fieldsOf(MessageType schema, ColumnWriteStore store, String... path) {
    return schema.getType(path).asGroupType().getFields().stream()
        .map(field -> of(schema, store, child(path, field)))
        .toArray(FieldWriter[]::new);
  }

  private static FieldWriter of(MessageType schema, ColumnWriteStore store, String[] path) {
    Type type = schema.getType(path);
    if (type.isPrimitive()) {
      return new Leaf(schema, store, path);
    }
    return type.getLogicalTypeAnnotation() == null
        ? new Struct(schema, store, path)
        : new Repeated(schema, store, path);
  }

  private static String[] child(String[] path, Type field) {
    return Stream.concat(Stream.of(path), Stream.of(field.getName())).toArray(String[]::new);
  }

  /** Writes the rows in [from, until) of a top-level column. */
  void writeRows(ValueVector vector, int from, int until) {
    for (int row = from; row < until; row++) {
      write(vector, row, 0);
    }
  }

  final void write(ValueVector vector, int row, int repetition) {
    if (vector.isNull(row)) {
      writeNull(repetition);
    } else {
      writeValue(vector, row, repetition);
    }
  }

  final void writeNull(int repetition) {
    if (!optional) {
      throw refused("it is NOT NULL, and the value is null");
    }
    writeAbsent(repetition, defined - 1);
  }

  final LakestreamException refused(String cause) {
    return INVALID.error(
        "Cannot write column '%s' to Parquet: %s. Give it values of its type.", name, cause);
  }

  abstract void writeValue(ValueVector vector, int row, int repetition);

  /** Tells every column under this field that its path is defined only as far as that level. */
  abstract void writeAbsent(int repetition, int definition);

  private static final class Struct extends FieldWriter {
    private final FieldWriter[] fields;

    Struct(MessageType schema, ColumnWriteStore store, String[] path) {
      super(schema, path);
      fields = fieldsOf(schema, store, path);
    }

    @Override
    void writeValue(ValueVector vector, int row, int repetition) {
      for (int i = 0; i < fields.length; i++) {
        fields[i].write(((StructVector) vector).field(i), row, repetition);
      }
    }

    @Override
    void writeAbsent(int repetition, int definition) {
      for (FieldWriter field : fields) {
        field.writeAbsent(repetition, definition);
      }
    }
  }

  /** An array or a map. */
  private static final class Repeated extends FieldWriter {
    private final FieldWriter element;
    private final int repeated;

    Repeated(MessageType schema, ColumnWriteStore store, String[] path) {
      super(schema, path);
      GroupType entry = schema.getType(path).asGroupType().getType(0).asGroupType();
      String[] entryPath = child(path, entry);
      repeated = schema.getMaxRepetitionLevel(entryPath);
      element =
          entry.getFieldCount() == 1
              ? of(schema, store, child(entryPath, entry.getType(0)))
              : new Struct(schema, store, entryPath);
    }

    @Override
    void writeValue(ValueVector vector, int row, int repetition) {
      ListVector lists = (ListVector) vector;
      int length = lists.length(row);
      if (length == 0) {
        writeAbsent(repetition, defined);
      }
      for (int i = 0; i < length; i++) {
        element.write(lists.elements(), lists.start(row) + i, i == 0 ? repetition : repeated);
      }
    }

    @Override
    void writeAbsent(int repetition, int definition) {
      element.writeAbsent(repetition, definition);
    }
  }

  private static final class Leaf extends FieldWriter {
    private final ColumnWriter column;
    private final PrimitiveTypeName type;
    private final byte[] decimal;

    Leaf(MessageType schema, ColumnWriteStore store, String[] path) {
      super(schema, path);
      ColumnDescriptor descriptor = schema.getColumnDescription(path);
      column = store.getColumnWriter(descriptor);
      type = descriptor.getPrimitiveType().getPrimitiveTypeName();
      decimal = new byte[descriptor.getPrimitiveType().getTypeLength()];
    }

    // The same loop as the inherited one, but here the compiler knows which writeValue it calls.
    @Override
    void writeRows(ValueVector vector, int from, int until) {
      for (int row = from; row < until; row++) {
        if (vector.isNull(row)) {
          writeNull(0);
        } else {
          writeValue(vector, row, 0);
        }
      }
    }

    @Override
    void writeValue(ValueVector vector, int row, int repetition) {
      switch (type) {
        case BOOLEAN -> column.write(((LongVector) vector).get(row) != 0, repetition, defined);
        case INT32 -> column.write(toInt(((LongVector) vector).get(row)), repetition, defined);
        case INT64 -> column.write(((LongVector) vector).get(row), repetition, defined);
        case FLOAT -> column.write((float) ((DoubleVector) vector).get(row), repetition, defined);
        case DOUBLE -> column.write(((DoubleVector) vector).get(row), repetition, defined);
        case BINARY -> column.write(slice((BytesVector) vector, row), repetition, defined);
        default -> column.write(fixedWidth((BytesVector) vector, row), repetition, defined);
      }
    }

    @Override
    void writeAbsent(int repetition, int definition) {
      column.writeNull(repetition, definition);
    }

    private int toInt(long value) {
      if (value != (int) value) {
        throw refused(value + " does not fit in 32 bits");
      }
      return (int) value;
    }

    private static Binary slice(BytesVector bytes, int row) {
      return Binary.fromReusedByteArray(bytes.data(), bytes.start(row), bytes.length(row));
    }

    /** A two's complement number of any length, with its sign extended or its padding dropped. */
    private Binary fixedWidth(BytesVector bytes, int row) {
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
      return Binary.fromReusedByteArray(decimal);
    }
  }
}
