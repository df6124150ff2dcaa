package dev.lakestream.internal.registry;

import dev.lakestream.internal.codec.base.ExternalField;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The versions of one row's fields, which give a later version's fields their ids.
 *
 * @param generations newest first
 */
public record Lineage(List<Generation> generations) {
  public static final Lineage NONE = new Lineage(List.of());

  /** One version's fields, and the columns that they became, in the same order. */
  public record Generation(List<ExternalField> fields, List<Column> columns) {
    /** The parts of the field with that id; none if this version lacks it. */
    Generation inside(int id) {
      return IntStream.range(0, columns.size())
          .filter(i -> columns.get(i).id() == id)
          .mapToObj(i -> new Generation(fields.get(i).children(), columns.get(i).type().children()))
          .findFirst()
          .orElse(new Generation(List.of(), List.of()));
    }
  }

  public Lineage then(List<ExternalField> fields, List<Column> columns) {
    return new Lineage(
        Stream.concat(Stream.of(new Generation(fields, columns)), generations.stream()).toList());
  }

  /** The same without the fields that have been dropped, so that none of them can come back. */
  public Lineage newestOnly() {
    return new Lineage(generations.subList(0, 1));
  }

  /**
   * The columns of the next version: a field that goes on, or comes back, has its id, and a new one
   * has 0. Whatever an earlier record may lack is nullable.
   */
  public List<Column> continuedBy(List<ExternalField> fields) {
    return continuedBy(fields, false);
  }

  private List<Column> continuedBy(List<ExternalField> fields, boolean inMap) {
    int[] ids = new int[fields.size()];
    for (Generation earlier : generations) {
      pair(fields, earlier, (field, old) -> field.identity().equals(old.identity()), ids);
      pair(fields, earlier, ExternalField::continues, ids);
    }
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < ids.length; i++) {
      int id = ids[i];
      Column own = fields.get(i).column();
      boolean alwaysThere =
          generations.get(0).columns().stream().anyMatch(c -> c.id() == id && !c.nullable());
      boolean isMapKey = inMap && i == 0;
      columns.add(
          new Column(
              id,
              own.name(),
              id == 0 ? own.type() : continuedType(id, fields.get(i)),
              !isMapKey && (own.nullable() || !alwaysThere),
              own.comment()));
    }
    return columns;
  }

  private ColumnType continuedType(int id, ExternalField field) {
    ColumnType type = field.column().type();
    Lineage inside = new Lineage(generations.stream().map(old -> old.inside(id)).toList());
    return type.withChildren(
        inside.continuedBy(field.children(), type.kind() == ColumnType.Kind.MAP));
  }

  /** Gives each field that has no id yet that of its match, unless a sibling has taken it. */
  private static void pair(
      List<ExternalField> fields,
      Generation earlier,
      BiPredicate<ExternalField, ExternalField> matches,
      int[] ids) {
    for (int i = 0; i < ids.length; i++) {
      for (int old = 0; ids[i] == 0 && old < earlier.fields().size(); old++) {
        int id = earlier.columns().get(old).id();
        if (matches.test(fields.get(i), earlier.fields().get(old))
            && Arrays.stream(ids).noneMatch(taken -> taken == id)) {
          ids[i] = id;
        }
      }
    }
  }
}
