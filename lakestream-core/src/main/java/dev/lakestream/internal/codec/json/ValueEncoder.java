package dev.lakestream.internal.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.Utf8;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the values of one type as JSON. The bytes are a storage format: never change them. */
final class ValueEncoder {
  private final boolean nullable;
  private final NonNull nonNull;

  /** Writes a value that is not null. */
  interface NonNull {
    void encode(ValueVector vector, int row, ByteBuilder out);
  }

  /** With a JSON Schema's {@code shape}, values are spelled as that schema allows. */
  ValueEncoder(ColumnType type, boolean nullable, @Nullable Shape shape) {
    List<Column> children = type.children();
    Shape item = shape == null ? null : shape.itemOrAny();
    this.nullable = nullable;
    this.nonNull =
        switch (type.kind()) {
          case ROW -> row(children, shape);
          case ARRAY -> array(of(children.get(0), item));
          case MAP -> map(children.get(0).type(), of(children.get(1), item));
          default ->
              shape != null && shape.isFreeForm() ? freeForm() : new ScalarEncoder(type, false);
        };
  }

  private static ValueEncoder of(Column column, @Nullable Shape shape) {
    return new ValueEncoder(column.type(), column.nullable(), shape);
  }

  void encode(ValueVector vector, int row, ByteBuilder out) {
    if (!vector.isNull(row)) {
      nonNull.encode(vector, row, out);
    } else if (nullable) {
      Literal.NULL.write(out);
    } else {
      throw Misfit.forbiddenNull();
    }
  }

  /** Text that is an object or an array is written as one, and any other as a string. */
  private static NonNull freeForm() {
    ScalarEncoder string = new ScalarEncoder(ColumnType.STRING, false);
    Utf8 utf8 = new Utf8();
    return (vector, row, out) -> {
      BytesVector texts = (BytesVector) vector;
      if (isObjectOrArray(texts.string(row).toCharArray())) {
        utf8.check(texts.data(), texts.start(row), texts.length(row));
        out.write(texts.data(), texts.start(row), texts.length(row));
      } else {
        string.encode(vector, row, out);
      }
    };
  }

  private static boolean isObjectOrArray(char[] text) {
    if (text.length == 0 || (text[0] != '{' && text[0] != '[')) {
      return false;
    }
    try (JsonInput input = new JsonInput(text, text.length)) {
      input.parser().nextToken();
      return input.takeValue().length == text.length;
    } catch (IOException notJson) {
      return false;
    }
  }

  private static NonNull row(List<Column> fields, @Nullable Shape shape) {
    ValueEncoder[] encoders =
        fields.stream()
            .map(f -> of(f, shape == null ? null : shape.properties().get(f.name())))
            .toArray(ValueEncoder[]::new);
    // A property that a schema does not require is seldom allowed to be null.
    boolean[] omitsNull = new boolean[encoders.length];
    Literal[] labels = new Literal[encoders.length];
    for (int index = 0; index < labels.length; index++) {
      omitsNull[index] = shape != null && !shape.required().contains(fields.get(index).name());
      labels[index] = Literal.label(fields.get(index).name());
    }
    return (vector, row, out) -> {
      StructVector rows = (StructVector) vector;
      out.write('{');
      int start = out.size();
      for (int index = 0; index < encoders.length; index++) {
        if (omitsNull[index] && rows.field(index).isNull(row)) {
          continue;
        } else if (out.size() > start) {
          out.write(',');
        }
        labels[index].write(out);
        try {
          encoders[index].encode(rows.field(index), row, out);
        } catch (Misfit misfit) {
          throw misfit.inField(fields.get(index).name());
        }
      }
      out.write('}');
    };
  }

  private static NonNull array(ValueEncoder element) {
    return (vector, row, out) -> {
      ListVector lists = (ListVector) vector;
      out.write('[');
      for (int index = 0; index < lists.length(row); index++) {
        if (index > 0) {
          out.write(',');
        }
        try {
          element.encode(lists.elements(), lists.start(row) + index, out);
        } catch (Misfit misfit) {
          throw misfit.atIndex(index);
        }
      }
      out.write(']');
    };
  }

  private static NonNull map(ColumnType keyType, ValueEncoder value) {
    ScalarEncoder key = new ScalarEncoder(keyType, true);
    return (vector, row, out) -> {
      ListVector maps = (ListVector) vector;
      StructVector entries = (StructVector) maps.elements();
      Set<String> names = new HashSet<>();
      out.write('{');
      for (int index = 0; index < maps.length(row); index++) {
        int entry = maps.start(row) + index;
        if (entries.field(0).isNull(entry)) {
          throw new Misfit("a map key is null");
        } else if (index > 0) {
          out.write(',');
        }
        int nameStart = out.size() + 1;
        key.encode(entries.field(0), entry, out);
        String name = new String(out.array(), nameStart, out.size() - 1 - nameStart, UTF_8);
        try {
          if (!names.add(name)) {
            throw Misfit.repeatedKey();
          }
          out.write(':');
          value.encode(entries.field(1), entry, out);
        } catch (Misfit misfit) {
          throw misfit.atKey(name);
        }
      }
      out.write('}');
    };
  }
}
