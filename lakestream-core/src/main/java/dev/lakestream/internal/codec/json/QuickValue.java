package dev.lakestream.internal.codec.json;

import static dev.lakestream.internal.codec.json.JsonBytes.UNSURE;

import dev.lakestream.internal.codec.base.MapKeys;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the values of one column, or of one part of a nested column, from their bytes. */
final class QuickValue {
  private final JsonBytes in;
  private final boolean nullable;
  private final NonNull nonNull;
  private final @Nullable QuickScalar scalar;

  interface NonNull {
    int read(int at, ValueVector vector);
  }

  QuickValue(JsonBytes in, Column column) {
    ColumnType type = column.type();
    List<Column> children = type.children();
    this.in = in;
    this.nullable = column.nullable();
    this.nonNull =
        switch (type.kind()) {
          case ROW -> {
            QuickRow row = new QuickRow(in, children);
            yield (at, vector) -> row.read(at, (StructVector) vector);
          }
          case ARRAY -> list('[', new QuickValue(in, children.get(0))::read, ']');
          case MAP -> map(children.get(0).type(), new QuickValue(in, children.get(1)));
          default -> new QuickScalar(in, type, false);
        };
    this.scalar = nonNull instanceof QuickScalar only ? only : null;
  }

  /** Nested values are stored all the same. */
  void setUnread(boolean unread) {
    if (scalar != null) {
      scalar.setUnread(unread);
    }
  }

  int read(int at, ValueVector vector) {
    if (in.peek(at) == 'n') {
      return appendNull(vector) ? in.skipWord(Literal.NULL, at) : UNSURE;
    }
    // A call of its own, which the compiler can inline whatever nested types the JVM has met.
    return scalar != null ? scalar.read(at, vector) : nonNull.read(at, vector);
  }

  /** Returns false if the column takes none. */
  boolean appendNull(ValueVector vector) {
    if (nullable) {
      vector.appendNull();
    }
    return nullable;
  }

  private NonNull list(char opening, NonNull element, char closing) {
    return (start, vector) -> {
      if (in.peek(start) != opening) {
        return UNSURE;
      }
      ListVector lists = (ListVector) vector;
      int at = in.skipSpace(start + 1);
      for (boolean more = in.peek(at) != closing; more; ) {
        if ((at = element.read(at, lists.elements())) == UNSURE) {
          return UNSURE;
        }
        at = in.skipSpace(at);
        more = in.peek(at) == ',';
        at = more ? in.skipSpace(at + 1) : at;
      }
      lists.finishList();
      return in.skipSign(closing, at);
    };
  }

  private NonNull map(ColumnType keyType, QuickValue value) {
    QuickScalar key = new QuickScalar(in, keyType, true);
    NonNull entry =
        (start, vector) -> {
          StructVector entries = (StructVector) vector;
          int at = in.peek(start) == '"' ? key.read(start, entries.field(0)) : UNSURE;
          if (at == UNSURE || (at = in.skipSign(':', at)) == UNSURE) {
            return UNSURE;
          }
          at = value.read(in.skipSpace(at), entries.field(1));
          entries.finishRow();
          return at;
        };
    NonNull entries = list('{', entry, '}');
    return (start, vector) -> {
      int at = entries.read(start, vector);
      return at == UNSURE || lastRepeatsAKey((ListVector) vector) ? UNSURE : at;
    };
  }

  private static boolean lastRepeatsAKey(ListVector maps) {
    ValueVector keys = ((StructVector) maps.elements()).field(0);
    return MapKeys.findRepeated(keys, maps.start(maps.size() - 1), keys.size()) >= 0;
  }
}
