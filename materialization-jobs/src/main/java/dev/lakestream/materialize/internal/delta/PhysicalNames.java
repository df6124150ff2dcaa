package dev.lakestream.materialize.internal.delta;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.SchemaHistory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The name that each field of a Delta table has in its files: its first, with its id added if a
 * sibling has had that name. A table property keeps them.
 *
 * @param fields all that the table has ever had
 * @param mapped whether it has needed column mapping, which is never taken back
 */
record PhysicalNames(List<Named> fields, boolean mapped) {
  static final PhysicalNames NONE = new PhysicalNames(List.of(), false);

  /** {@code parent} is 0 for a column. */
  record Named(int id, int parent, String name) {}

  /** With those of these columns. */
  PhysicalNames with(List<Column> columns) {
    List<Named> all = new ArrayList<>(fields);
    add(all, byId().keySet(), 0, columns);
    PhysicalNames named = new PhysicalNames(all, mapped);
    Map<Integer, String> names = named.byId();
    List<Column> now = SchemaHistory.flatten(columns).toList();
    boolean differs =
        now.size() < all.size()
            || now.stream().anyMatch(field -> !field.name().equals(names.get(field.id())));
    return new PhysicalNames(all, mapped || differs);
  }

  Map<Integer, String> byId() {
    return fields.stream().collect(Collectors.toMap(Named::id, Named::name));
  }

  private static void add(List<Named> all, Set<Integer> known, int parent, List<Column> siblings) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    all.stream()
        .filter(field -> field.parent() == parent)
        .forEach(field -> taken.add(field.name()));
    for (Column field : siblings) {
      if (!known.contains(field.id())) {
        String name = field.name();
        while (!taken.add(name)) {
          name = name + "_" + field.id();
        }
        all.add(new Named(field.id(), parent, name));
      }
      add(all, known, field.id(), field.type().children());
    }
  }

  static List<Column> rename(List<Column> columns, Map<Integer, String> names) {
    return columns.stream()
        .map(
            c ->
                c.withName(requireNonNull(names.get(c.id())))
                    .withType(c.type().withChildren(rename(c.type().children(), names))))
        .toList();
  }
}
