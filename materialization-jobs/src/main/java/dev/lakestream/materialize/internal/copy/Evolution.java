package dev.lakestream.materialize.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyOptions.ColumnChange;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.SchemaHistory;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/**
 * Lets a table's columns follow its stream's, in the ways that are allowed. Other changes are not
 * made, and stop the copy if records would then not fit.
 */
record Evolution(CopyPolicy policy, Set<ColumnChange> allowed) {
  CopyShape follow(CopyShape shape, List<Column> now) {
    for (int id : shape.key()) {
      if (id != StreamColumns.KEY.id() && FieldPath.find(now, id).isEmpty()) {
        throw INVALID.error(
            "The stream has dropped a column of the copy's key. Drop the copy's table, and give it another key.");
      }
    }
    CopyShape next = shape.withColumns(fields(shape.columns(), now, shape.placingIds()));
    if (next.placingIds().stream()
        .anyMatch(id -> FieldPath.find(next.tableColumns(), id).isEmpty())) {
      throw refused(
          ColumnChange.ADD, "added a column that the copy is keyed, partitioned or sorted by");
    }
    return next;
  }

  private List<Column> fields(List<Column> had, List<Column> now, Set<Integer> pinned) {
    List<Column> fields = new ArrayList<>();
    for (Column old : had) {
      int place = placeOf(old, now);
      if (place < now.size()) {
        fields.add(field(old, now.get(place), pinned));
      } else if (!allowed.contains(ColumnChange.DROP)
          || SchemaHistory.flatten(List.of(old)).anyMatch(part -> pinned.contains(part.id()))) {
        fields.add(old.withNullable(true));
      }
    }
    if (allowed.contains(ColumnChange.ADD)) {
      // Rows that the table has already lack it.
      now.stream()
          .filter(field -> placeOf(field, had) == had.size())
          .forEach(field -> fields.add(field.withNullable(true)));
    }
    if (fields.isEmpty()) {
      throw refused(ColumnChange.ADD, "replaced all fields of a row");
    }
    if (allowed.contains(ColumnChange.REORDER)) {
      fields.sort(Comparator.comparingInt(field -> placeOf(field, now)));
    }
    return withDistinctNames(fields, had);
  }

  private Column field(Column old, Column now, Set<Integer> pinned) {
    boolean relaxes = now.nullable() && !old.nullable();
    if (relaxes && !allowed.contains(ColumnChange.RELAX)) {
      throw refused(ColumnChange.RELAX, "made column '" + now.name() + "' nullable");
    }
    ColumnType type = now.type();
    if (!type.children().isEmpty()) {
      type = type.withChildren(fields(old.type().children(), type.children(), pinned));
    } else if (!type.equals(old.type()) && !allowed.contains(ColumnChange.WIDEN)) {
      throw refused(ColumnChange.WIDEN, "widened column '" + now.name() + "' to " + type);
    }
    String name = allowed.contains(ColumnChange.RENAME) ? now.name() : old.name();
    return new Column(old.id(), name, type, old.nullable() || relaxes, now.comment());
  }

  /** A column that the table has kept, or kept the name of, may be in the way of another. */
  private static List<Column> withDistinctNames(List<Column> fields, List<Column> had) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    fields.stream()
        .filter(field -> keepsName(field, had))
        .forEach(field -> taken.add(field.name()));
    List<Column> named = new ArrayList<>();
    for (Column field : fields) {
      String name = field.name();
      while (!keepsName(field, had) && !taken.add(name)) {
        name = name + "_" + field.id();
      }
      named.add(field.withName(name));
    }
    return named;
  }

  private static boolean keepsName(Column field, List<Column> had) {
    int place = placeOf(field, had);
    return place < had.size() && had.get(place).name().equals(field.name());
  }

  /** The size of the list if it is not there. */
  private static int placeOf(Column field, List<Column> among) {
    int place = 0;
    while (place < among.size() && among.get(place).id() != field.id()) {
      place++;
    }
    return place;
  }

  private LakestreamException refused(ColumnChange change, String what) {
    return INVALID.error(
        "The stream has %s, which the copy may not follow. Add %s to option '%s'.",
        what, change.name().toLowerCase(Locale.ROOT), policy.key(CopyOptions.EVOLUTION));
  }
}
