package dev.lakestream.flink.internal.table.source;

import dev.lakestream.internal.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Works with paths of names, each from a column down through the fields of ROWs. */
final class FieldPaths {
  private FieldPaths() {}

  /** The names along a path of positions. */
  static List<String> names(List<Column> columns, List<Integer> positions) {
    List<String> names = new ArrayList<>();
    List<Column> level = columns;
    for (int position : positions) {
      names.add(level.get(position).name());
      level = level.get(position).type().children();
    }
    return names;
  }

  /** The column or field at the end of a path, which must exist. */
  static Column find(List<Column> columns, List<String> path) {
    Column first = columns.get(position(columns, path.get(0)));
    return path.size() == 1 ? first : find(first.type().children(), rest(path));
  }

  static int position(List<Column> columns, String name) {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Only what lies on or below one of the paths. */
  static List<Column> prune(List<Column> columns, List<List<String>> paths) {
    List<Column> kept = new ArrayList<>();
    for (Column column : columns) {
      List<List<String>> below =
          paths.stream()
              .filter(path -> path.get(0).equals(column.name()))
              .map(FieldPaths::rest)
              .toList();
      if (below.contains(List.of())) {
        kept.add(column);
      } else if (!below.isEmpty()) {
        kept.add(withChildren(column, prune(column.type().children(), below)));
      }
    }
    return kept;
  }

  /** The stored columns, with only the fields of the declared ones, and in their order. */
  static List<Column> shapedAs(List<Column> declared, List<Column> stored) {
    return declared.stream()
        .map(
            wanted -> {
              Column found = stored.get(position(stored, wanted.name()));
              return withChildren(
                  found, shapedAs(wanted.type().children(), found.type().children()));
            })
        .toList();
  }

  private static Column withChildren(Column column, List<Column> children) {
    return column.withType(column.type().withChildren(children));
  }

  private static List<String> rest(List<String> path) {
    return path.subList(1, path.size());
  }
}
