package dev.lakestream.internal.codec.json;

import static dev.lakestream.internal.codec.json.JsonBytes.UNSURE;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads an object as a row. It expects the fields in the order in which they last came. */
final class QuickRow {
  private final JsonBytes in;
  private final QuickValue[] values;
  private final Literal[] labels;
  private final Map<String, Integer> byName = new HashMap<>();
  private final Set<String> lowerCaseNames = new HashSet<>();

  /** The field that last came first, and then for each field the one that last followed it. */
  private final int[] followers;

  QuickRow(JsonBytes in, List<Column> fields) {
    this.in = in;
    values = fields.stream().map(field -> new QuickValue(in, field)).toArray(QuickValue[]::new);
    labels = fields.stream().map(field -> Literal.label(field.name())).toArray(Literal[]::new);
    followers = new int[values.length + 1];
    Arrays.setAll(followers, index -> index < values.length ? index : 0);
    for (int index = 0; index < values.length; index++) {
      byName.put(fields.get(index).name(), index);
      lowerCaseNames.add(fields.get(index).name().toLowerCase(Locale.ROOT));
    }
  }

  void setUnread(BitSet unread) {
    for (int index = 0; index < values.length; index++) {
      values[index].setUnread(unread.get(index));
    }
  }

  int read(int start, StructVector rows) {
    if (in.peek(start) != '{') {
      return UNSURE;
    }
    int at = in.skipSpace(start + 1);
    if (in.peek(at) == '}') {
      return finish(at, 0, rows);
    }
    int filled = 0;
    int previous = -1;
    while (true) {
      int index = followers[previous + 1];
      if (in.has(labels[index], at)) {
        at += labels[index].length();
      } else {
        int nameEnd = in.skipString(at);
        if (nameEnd == UNSURE) {
          return UNSURE;
        }
        String name = in.text(at, nameEnd).toString();
        index = byName.getOrDefault(name, -1);
        if (index >= 0) {
          followers[previous + 1] = index;
        } else if (lowerCaseNames.contains(name.toLowerCase(Locale.ROOT))) {
          return UNSURE;
        }
        in.exact &= index >= 0 && in.has(labels[index], at);
        if ((at = in.skipSign(':', nameEnd)) == UNSURE) {
          return UNSURE;
        }
      }
      at = in.skipSpace(at);
      if (index < 0) {
        at = in.skipValue(at);
      } else {
        ValueVector vector = rows.field(index);
        at = vector.size() > rows.size() ? UNSURE : values[index].read(at, vector);
        if (index != filled++) {
          in.exact = false;
        }
        previous = index;
      }
      if (at == UNSURE) {
        return UNSURE;
      }
      at = in.skipSpace(at);
      if (in.peek(at) != ',') {
        return finish(at, filled, rows);
      }
      at = in.skipSpace(at + 1);
    }
  }

  private int finish(int at, int filled, StructVector rows) {
    if (filled < values.length) {
      in.exact = false;
      for (int index = 0; index < values.length; index++) {
        if (rows.field(index).size() == rows.size()
            && !values[index].appendNull(rows.field(index))) {
          return UNSURE;
        }
      }
    }
    rows.finishRow();
    return in.skipSign('}', at);
  }
}
