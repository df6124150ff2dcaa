package dev.lakestream.internal.read;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;

/** Narrows a decoded column to the nested fields that were asked for, without copying values. */
final class NestedFields {
  private NestedFields() {}

  static ValueVector select(ValueVector vector, ColumnType stored, ColumnType wanted) {
    if (stored.equals(wanted) || stored.children().isEmpty()) {
      return vector;
    }
    if (vector instanceof StructVector rows) {
      return rows.withFields(
          wanted.children().stream().map(field -> field(rows, stored, field)).toList());
    }
    ListVector lists = (ListVector) vector;
    return lists.withElements(
        stored.kind() == ColumnType.Kind.MAP
            ? select(lists.elements(), stored, wanted)
            : select(
                lists.elements(),
                stored.children().get(0).type(),
                wanted.children().get(0).type()));
  }

  private static ValueVector field(StructVector rows, ColumnType stored, Column wanted) {
    for (int i = 0; i < rows.fieldCount(); i++) {
      Column field = stored.children().get(i);
      if (field.id() == wanted.id()) {
        return select(rows.field(i), field.type(), wanted.type());
      }
    }
    throw new IllegalArgumentException(stored + " has no field " + wanted);
  }
}
