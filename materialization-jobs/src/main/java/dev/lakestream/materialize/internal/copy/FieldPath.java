package dev.lakestream.materialize.internal.copy;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The way to a field through the rows that hold it.
 *
 * @param places among its siblings, at each depth
 */
public record FieldPath(List<Integer> places, List<String> names, Column column) {
  public static Optional<FieldPath> find(List<Column> columns, int id) {
    for (int place = 0; place < columns.size(); place++) {
      Column column = columns.get(place);
      Optional<FieldPath> below =
          column.id() == id
              ? Optional.of(new FieldPath(List.of(), List.of(), column))
              : find(
                  column.type().kind() == ColumnType.Kind.ROW
                      ? column.type().children()
                      : List.of(),
                  id);
      if (below.isPresent()) {
        return Optional.of(below.get().under(place, column.name()));
      }
    }
    return Optional.empty();
  }

  private FieldPath under(int place, String name) {
    return new FieldPath(
        Stream.concat(Stream.of(place), places.stream()).toList(),
        Stream.concat(Stream.of(name), names.stream()).toList(),
        column);
  }

  public ValueVector in(StructVector rows) {
    ValueVector vector = rows;
    for (int depth = 0; depth < places.size(); depth++) {
      vector = ((StructVector) vector).field(places.get(depth));
    }
    return vector;
  }
}
