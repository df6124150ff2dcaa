package dev.lakestream.internal.codec.protobuf;

import dev.lakestream.internal.codec.base.Names;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.schema.StreamSchema;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The .proto text of declared columns. It decides the stored bytes, so they must never change.
 *
 * <p>A field's number is its rank, by field id, among all the fields that its row has had in the
 * stream's history. Since a new field has the highest id, it takes the next number, and a dropped
 * field's is never given again. With no history, fields are numbered in order.
 *
 * <p>Protobuf has no null list, no null in a list or map, and no list of lists. Such a value goes
 * in a box: a message with it as its only field.
 */
final class DerivedProto {
  static final String ROOT = "Row";

  private static final String PACKAGE = "lakestream";
  private static final int TOP_LEVEL = 0;
  private static final int FIRST_RESERVED_NUMBER = 19_000;
  private static final int RESERVED_NUMBERS = 1000;
  private static final Set<String> KEY_TYPES = Set.of("bool", "int32", "int64", "string");

  private final Map<Integer, TreeSet<Integer>> idsByParent = new HashMap<>();
  private final Map<String, String> bodies = new LinkedHashMap<>();
  private final Set<String> boxes = new HashSet<>();
  private boolean usesTimestamp;

  DerivedProto(List<Column> columns, List<StreamSchema> history) {
    history.forEach(version -> remember(TOP_LEVEL, version.columns()));
    row(ROOT, TOP_LEVEL, columns);
  }

  String text() {
    StringBuilder text = new StringBuilder("syntax = \"proto3\";\n\npackage " + PACKAGE + ";\n");
    if (usesTimestamp) {
      text.append("\nimport \"google/protobuf/timestamp.proto\";\n");
    }
    bodies.forEach((name, body) -> text.append("\nmessage " + name + " {\n" + body + "}\n"));
    return text.toString();
  }

  Set<String> boxes() {
    return boxes;
  }

  private void remember(int parent, List<Column> fields) {
    for (Column field : fields) {
      idsByParent.computeIfAbsent(parent, id -> new TreeSet<>()).add(field.id());
      remember(field.id(), field.type().children());
    }
  }

  private String row(String wantedName, int id, List<Column> columns) {
    // protoc refuses fields whose JSON names are the same.
    List<String> names =
        Names.ofFields(columns, name -> name.replace("_", "").toLowerCase(Locale.ROOT));
    List<Integer> ids = List.copyOf(idsByParent.getOrDefault(id, new TreeSet<>()));
    String message = reserve(wantedName);
    StringBuilder body = new StringBuilder();
    for (int index = 0; index < columns.size(); index++) {
      Column column = columns.get(index);
      int rank = 1 + (ids.isEmpty() ? index : Collections.binarySearch(ids, column.id()));
      int number = rank < FIRST_RESERVED_NUMBER ? rank : rank + RESERVED_NUMBERS;
      body.append(field(message + "_" + names.get(index), column, names.get(index), number));
    }
    bodies.put(message, body.toString());
    return message;
  }

  /** {@code path} names any message that the field needs. */
  private String field(String path, Column column, String name, int number) {
    List<Column> children = column.type().children();
    String type;
    if (!isList(column)) {
      boolean isMessage =
          column.type().kind() == Kind.ROW || column.type().kind() == Kind.TIMESTAMP_LTZ;
      type = (column.nullable() && !isMessage ? "optional " : "") + single(path, column);
    } else if (column.nullable()) {
      type = box(path, new Column(column.id(), name, column.type(), false, null), "values");
    } else if (column.type().kind() == Kind.ARRAY) {
      type = "repeated " + item(path + "_element", children.get(0));
    } else if (KEY_TYPES.contains(single(path, children.get(0)))) {
      type =
          "map<"
              + single(path, children.get(0))
              + ", "
              + item(path + "_value", children.get(1))
              + ">";
    } else {
      type = "repeated " + row(path + "_entry", column.id(), children);
    }
    // A list says here what its items are, since they have no line of their own.
    String notes =
        (isList(column) && !column.nullable() ? children : List.of(column))
            .stream()
                .map(DerivedProto::note)
                .filter(note -> !note.isEmpty())
                .collect(Collectors.joining("; "));
    return "  "
        + type
        + " "
        + name
        + " = "
        + number
        + (notes.isEmpty() ? ";" : "; // " + notes)
        + "\n";
  }

  private String item(String path, Column column) {
    return column.nullable() || isList(column) ? box(path, column, "value") : single(path, column);
  }

  private String box(String path, Column content, String fieldName) {
    String message = reserve(path);
    boxes.add(PACKAGE + "." + message);
    bodies.put(message, field(message, content, fieldName, 1));
    return message;
  }

  private String single(String path, Column column) {
    return switch (column.type().kind()) {
      case BOOLEAN -> "bool";
      case TINYINT, SMALLINT, INT, DATE, TIME -> "int32";
      case BIGINT, TIMESTAMP -> "int64";
      case FLOAT -> "float";
      case DOUBLE -> "double";
      case STRING, DECIMAL -> "string";
      case BYTES -> "bytes";
      case TIMESTAMP_LTZ -> {
        usesTimestamp = true;
        yield WellKnown.TIMESTAMP;
      }
      default -> row(path, column.id(), column.type().children());
    };
  }

  private static String note(Column column) {
    return switch (column.type().kind()) {
      case DECIMAL -> column.type() + " as text";
      case DATE -> "days since 1970-01-01";
      case TIME -> "milliseconds since midnight";
      case TIMESTAMP -> "microseconds since 1970-01-01 00:00, in no zone";
      default -> "";
    };
  }

  private String reserve(String wanted) {
    String name = wanted;
    for (int suffix = 2; bodies.putIfAbsent(name, "") != null; suffix++) {
      name = wanted + "_" + suffix;
    }
    return name;
  }

  private static boolean isList(Column column) {
    return column.type().kind() == Kind.ARRAY || column.type().kind() == Kind.MAP;
  }
}
