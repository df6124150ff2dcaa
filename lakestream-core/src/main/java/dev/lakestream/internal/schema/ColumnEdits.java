package dev.lakestream.internal.schema;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The edits that ALTER TABLE makes to columns, for {@link SchemaHistory#next} to check. A path
 * names a field at any depth, with {@code element}, {@code key} and {@code value} inside
 * collections.
 */
public final class ColumnEdits {
  private final List<Column> columns;

  public ColumnEdits(List<Column> columns) {
    this.columns = columns;
  }

  public List<Column> columns() {
    return columns;
  }

  /** Adds a field, which has no id, at the end of a row; or of the stream, if the path is empty. */
  public ColumnEdits add(List<String> parent, Column field) {
    return inRow(parent, fields -> Stream.concat(fields.stream(), Stream.of(field)).toList());
  }

  public ColumnEdits drop(List<String> path) {
    return inRow(
        parentOf(path),
        fields -> {
          List<Column> rest = new ArrayList<>(fields);
          rest.remove(indexOf(fields, last(path)));
          return rest;
        });
  }

  /** Puts a field after a sibling, or first if that is null. */
  public ColumnEdits move(List<String> path, @Nullable String after) {
    return inRow(
        parentOf(path),
        fields -> {
          List<Column> moved = new ArrayList<>(fields);
          Column field = moved.remove(indexOf(fields, last(path)));
          moved.add(after == null ? 0 : indexOf(moved, after) + 1, field);
          return moved;
        });
  }

  public ColumnEdits rename(List<String> path, String name) {
    return inRow(
        parentOf(path),
        fields ->
            change(
                fields,
                List.of(last(path)),
                f -> new Column(f.id(), name, f.type(), f.nullable(), f.comment())));
  }

  public ColumnEdits comment(List<String> path, @Nullable String comment) {
    return change(path, f -> new Column(f.id(), f.name(), f.type(), f.nullable(), comment));
  }

  public ColumnEdits nullable(List<String> path, boolean nullable) {
    return change(path, f -> new Column(f.id(), f.name(), f.type(), nullable, f.comment()));
  }

  /**
   * Gives a field a whole new type, which has no ids. Nested fields go on by name. A new name in
   * the very place of one that has gone, for the same kind of type, is a rename.
   */
  public ColumnEdits retype(List<String> path, ColumnType type) {
    return change(path, field -> field.withType(carryIds(field.type(), type)));
  }

  private static ColumnType carryIds(ColumnType from, ColumnType to) {
    if (from.kind() != to.kind()) {
      return to;
    }
    List<Column> fields = new ArrayList<>();
    for (Column field : to.children()) {
      Column old = named(from.children(), field.name());
      if (old == null && fields.size() < from.children().size()) {
        Column inPlace = from.children().get(fields.size());
        old =
            named(to.children(), inPlace.name()) == null
                    && inPlace.type().kind() == field.type().kind()
                ? inPlace
                : null;
      }
      fields.add(
          old == null
              ? field
              : new Column(
                  old.id(),
                  field.name(),
                  carryIds(old.type(), field.type()),
                  field.nullable(),
                  field.comment() == null ? old.comment() : field.comment()));
    }
    return to.withChildren(fields);
  }

  private ColumnEdits inRow(List<String> row, UnaryOperator<List<Column>> edit) {
    if (row.isEmpty()) {
      return new ColumnEdits(edit.apply(columns));
    }
    return change(
        row,
        field -> {
          if (field.type().kind() != ColumnType.Kind.ROW) {
            throw INVALID.error(
                "Cannot add, drop, move or rename a part of '%s', which is a %s. Name a field of a row.",
                String.join(".", row), field.type().kind());
          }
          return field.withType(field.type().withChildren(edit.apply(field.type().children())));
        });
  }

  private ColumnEdits change(List<String> path, UnaryOperator<Column> edit) {
    return new ColumnEdits(change(columns, path, edit));
  }

  private static List<Column> change(
      List<Column> fields, List<String> path, UnaryOperator<Column> edit) {
    int place = indexOf(fields, path.get(0));
    Column field = fields.get(place);
    List<Column> changed = new ArrayList<>(fields);
    changed.set(
        place,
        path.size() == 1
            ? edit.apply(field)
            : field.withType(
                field
                    .type()
                    .withChildren(
                        change(field.type().children(), path.subList(1, path.size()), edit))));
    return changed;
  }

  private static int indexOf(List<Column> fields, String name) {
    Column field = named(fields, name);
    if (field == null) {
      throw INVALID.error(
          "There is no column '%s' to alter. Name one of: %s.", name, Column.toSql(fields));
    }
    return fields.indexOf(field);
  }

  /** Siblings differ in more than letter case, but Java would take a dotless i for a dotted one. */
  private static @Nullable Column named(List<Column> fields, String name) {
    return fields.stream()
        .filter(
            field -> field.name().toLowerCase(Locale.ROOT).equals(name.toLowerCase(Locale.ROOT)))
        .findFirst()
        .orElse(null);
  }

  private static List<String> parentOf(List<String> path) {
    return path.subList(0, path.size() - 1);
  }

  private static String last(List<String> path) {
    return path.get(path.size() - 1);
  }
}
