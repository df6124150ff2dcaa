package dev.lakestream.internal.codec.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lakestream.internal.codec.base.MapKeys;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads the JSON values of one column, or of one part of a nested column. */
final class ValueDecoder {
  private final boolean nullable;
  private final NonNull nonNull;

  /** Appends the value that starts at the current token, and stops at its last token. */
  interface NonNull {
    void decode(JsonInput input, ValueVector vector) throws IOException;
  }

  ValueDecoder(Column column) {
    ColumnType type = column.type();
    nullable = column.nullable();
    nonNull =
        switch (type.kind()) {
          case ROW -> row(type);
          case ARRAY -> array(type);
          case MAP -> map(type);
          default -> new ScalarDecoder(type);
        };
  }

  void decode(JsonInput input, ValueVector vector) throws IOException {
    if (input.parser().currentToken() != JsonToken.VALUE_NULL) {
      nonNull.decode(input, vector);
    } else if (nullable) {
      vector.appendNull();
    } else {
      throw Misfit.forbiddenNull();
    }
  }

  private static NonNull row(ColumnType type) {
    RowDecoder fields = new RowDecoder(type.children());
    return (input, vector) -> {
      expect(JsonToken.START_OBJECT, input, type);
      fields.decode(input, (StructVector) vector);
    };
  }

  private static NonNull array(ColumnType type) {
    ValueDecoder element = new ValueDecoder(type.children().get(0));
    return (input, vector) -> {
      expect(JsonToken.START_ARRAY, input, type);
      ListVector lists = (ListVector) vector;
      for (int index = 0; input.parser().nextToken() != JsonToken.END_ARRAY; index++) {
        try {
          element.decode(input, lists.elements());
        } catch (Misfit misfit) {
          throw misfit.atIndex(index);
        }
      }
      lists.finishList();
    };
  }

  private static NonNull map(ColumnType type) {
    List<Column> parts = type.children();
    ScalarDecoder key = new ScalarDecoder(parts.get(0).type());
    ValueDecoder value = new ValueDecoder(parts.get(1));
    return (input, vector) -> {
      expect(JsonToken.START_OBJECT, input, type);
      JsonParser parser = input.parser();
      ListVector maps = (ListVector) vector;
      StructVector entries = (StructVector) maps.elements();
      Set<Object> keys = new HashSet<>();
      while (parser.nextToken() != JsonToken.END_OBJECT) {
        String name = parser.currentName();
        try {
          key.decode(input, entries.field(0));
          // Keys are compared as values, because "1" and "1.0" are one integer.
          if (!keys.add(MapKeys.valueAt(entries.field(0), entries.size()))) {
            throw Misfit.repeatedKey();
          }
          parser.nextToken();
          value.decode(input, entries.field(1));
        } catch (Misfit misfit) {
          throw misfit.atKey(name);
        }
        entries.finishRow();
      }
      maps.finishList();
    };
  }

  private static void expect(JsonToken opening, JsonInput input, ColumnType type)
      throws IOException {
    if (input.parser().currentToken() != opening) {
      throw new Misfit(
              opening == JsonToken.START_ARRAY ? "expected an array" : "expected an object")
          .about(input.describeValue(), type);
    }
  }
}
