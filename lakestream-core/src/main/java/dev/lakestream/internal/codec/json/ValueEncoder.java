package dev.lakestream.internal.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Writes the values of one type as JSON. The bytes are a storage format: never change them. */
final class ValueEncoder {
  private static final byte[] NULL = "null".getBytes(UTF_8);

  private final boolean nullable;
  private final NonNull nonNull;

  /** Writes a value that is not null. */
  interface NonNull {
    void encode(ValueVector vector, int row, ByteBuilder out);
  }

  ValueEncoder(ColumnType type, boolean nullable) {
    this.nullable = nullable;
    this.nonNull =
        switch (type.kind()) {
          case ROW -> row(type.children());
          case ARRAY -> array(of(type.children().get(0)));
          case MAP -> map(type.children().get(0).type(), of(type.children().get(1)));
          default -> new ScalarEncoder(type, false);
        };
  }

  private static ValueEncoder of(Column column) {
    return new ValueEncoder(column.type(), column.nullable());
  }

  void encode(ValueVector vector, int row, ByteBuilder out) {
    if (!vector.isNull(row)) {
      nonNull.encode(vector, row, out);
    } else if (nullable) {
      out.write(NULL);
    } else {
      throw Misfit.forbiddenNull();
    }
  }

  private static NonNull row(List<Column> fields) {
    ValueEncoder[] encoders = fields.stream().map(ValueEncoder::of).toArray(ValueEncoder[]::new);
    byte[][] prefixes = new byte[encoders.length][];
    for (int index = 0; index < prefixes.length; index++) {
      byte[] name = fields.get(index).name().getBytes(UTF_8);
      ByteBuilder prefix = new ByteBuilder(0);
      prefix.write(index == 0 ? '{' : ',');
      prefix.write('"');
      JsonText.escaped(name, 0, name.length, prefix);
      prefix.write('"');
      prefix.write(':');
      prefixes[index] = prefix.toArray();
    }
    return (vector, row, out) -> {
      StructVector rows = (StructVector) vector;
      for (int index = 0; index < encoders.length; index++) {
        out.write(prefixes[index]);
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
