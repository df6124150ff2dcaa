package dev.lakestream.internal.schema;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.limit.UserNames;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Which columns a stream may have. */
final class SchemaRules {

  private SchemaRules() {}

  static void check(List<Column> columns) {
    for (Column column : columns) {
      if (StreamColumns.isReserved(column.name())) {
        throw INVALID.error(
            "Cannot use the column name '%s': Iceberg's metadata columns and names that start with %s are reserved. Rename the column.",
            UserNames.shown(column.name()), StreamColumns.PREFIX);
      }
    }
    checkFields("", columns, 1, new HashSet<>());
  }

  static void checkDepth(String where, int depth) {
    if (depth > Limit.TYPE_DEPTH.most()) {
      throw INVALID.error(
          "Cannot nest a type at '%s': %s.", UserNames.shown(where), Limit.TYPE_DEPTH.refusal());
    }
  }

  static void checkFieldCount(int fields) {
    Limit.FIELDS.check(fields, "use the list of columns, counted at every depth");
  }

  private static void checkFields(
      String parent, List<Column> fields, int depth, Set<String> paths) {
    if (fields.isEmpty()) {
      throw INVALID.error(
          "Cannot store %s with no fields. Declare at least one.",
          parent.isEmpty() ? "a stream" : "the row '" + parent + "'");
    }
    for (Column field : fields) {
      String path = parent.isEmpty() ? field.name() : parent + "." + field.name();
      checkDepth(path, depth);
      if (field.name().isEmpty()) {
        throw INVALID.error("Cannot use an empty field name, at '%s'. Name the field.", path);
      }
      UserNames.check(path, Limit.COLUMN_NAME, "column name");
      checkFieldCount(paths.size() + 1);
      // Spark ignores case, and Iceberg finds nested fields by their dotted path.
      if (!paths.add(path.toLowerCase(Locale.ROOT))) {
        throw INVALID.error(
            "Cannot have two columns named '%s', whatever their letter case. Rename one.", path);
      }
      checkType(path, field.type(), depth, paths);
    }
  }

  private static void checkType(String path, ColumnType type, int depth, Set<String> paths) {
    int parts = type.children().size();
    if (parts
        != switch (type.kind()) {
          case ROW -> parts;
          case ARRAY -> 1;
          case MAP -> 2;
          default -> 0;
        }) {
      throw new IllegalArgumentException("column '" + path + "' has " + parts + " parts");
    }
    switch (type.kind()) {
      case DECIMAL ->
          require(
              type.precision() >= 1
                  && type.precision() <= 38
                  && type.scale() >= 0
                  && type.scale() <= type.precision(),
              path,
              type,
              "Use a precision of 1 to 38, and a scale from 0 up to the precision.");
      case TIME ->
          require(
              type.precision() >= 0 && type.precision() <= 3,
              path,
              type,
              "Times hold milliseconds: use TIME(3).");
      case TIMESTAMP, TIMESTAMP_LTZ ->
          require(
              type.precision() >= 0 && type.precision() <= 6,
              path,
              type,
              "Timestamps hold microseconds: use " + type.kind() + "(6).");
      case MAP -> {
        require(
            type.children().get(0).type().children().isEmpty(),
            path,
            type,
            "A map's key cannot be nested: use an ARRAY of ROW<key, value>.");
        checkFields(path, type.children(), depth + 1, paths);
      }
      case ROW, ARRAY -> checkFields(path, type.children(), depth + 1, paths);
      default -> {}
    }
  }

  private static void require(boolean allowed, String path, ColumnType type, String fix) {
    if (!allowed) {
      throw INVALID.error("Cannot store column '%s' of type %s. %s", path, type, fix);
    }
  }
}
