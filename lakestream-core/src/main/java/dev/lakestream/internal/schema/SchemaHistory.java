package dev.lakestream.internal.schema;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All versions of a stream's columns, taken together. A field is known by its id for ever. Its name
 * may change, its type may only widen, and it may only become nullable.
 */
public final class SchemaHistory {
  private final List<StreamSchema> versions;
  private final List<Column> everyField;
  private final Map<Integer, Column> byId = new HashMap<>();

  /** Oldest first. */
  public SchemaHistory(List<StreamSchema> versions) {
    this.versions = versions;
    List<Column> merged = null;
    for (StreamSchema version : versions) {
      merged = merge(merged, version.userTableColumns());
    }
    this.everyField = requireNonNull(merged);
    flatten(everyField).forEach(field -> byId.put(field.id(), field));
  }

  /**
   * The columns of a compacted file. Dropped fields stay among them, since records that were
   * written with them must still be replayed. Each has its {@link #physicalName} and its widest
   * type.
   */
  public List<Column> fileColumns() {
    List<Column> columns = new ArrayList<>(everyField);
    columns.addAll(StreamColumns.ALL);
    if (versions.size() > 1) {
      columns.add(StreamColumns.SCHEMA_VERSION);
    }
    return columns;
  }

  /** A field's name in Parquet: its first, with its id added if a sibling had that name before. */
  public String physicalName(Column field) {
    return byId.getOrDefault(field.id(), field).name();
  }

  /** The same choice of fields, with the widest type that each has had. */
  public Column widest(Column wanted) {
    ColumnType type = wanted.type();
    return wanted.withType(
        type.children().isEmpty()
            ? byId.getOrDefault(wanted.id(), wanted).type()
            : type.withChildren(type.children().stream().map(this::widest).toList()));
  }

  /** Whether each field of that version is in the newest, under the same name. */
  public boolean keepsNamesOf(int version) {
    Map<Integer, String> names =
        flatten(versions.get(versions.size() - 1).columns())
            .collect(Collectors.toMap(Column::id, Column::name));
    return flatten(versions.get(version - 1).columns())
        .allMatch(field -> field.name().equals(names.get(field.id())));
  }

  /** Those of a version's NOT NULL fields that a later version drops or lets be null. */
  public Set<Integer> loosenedSince(int version) {
    Set<Integer> loosened = new HashSet<>();
    for (StreamSchema later : versions.subList(version, versions.size())) {
      addLoosened(versions.get(version - 1).columns(), later.columns(), loosened);
    }
    return loosened;
  }

  /**
   * The version that follows, if it is compatible with all before it.
   *
   * @param proposed a field that goes on has its id, and a new one has 0
   */
  public StreamSchema next(List<Column> proposed) {
    SchemaRules.check(proposed);
    StreamSchema last = versions.get(versions.size() - 1);
    checkFields("", last.columns(), everyField, proposed);
    int lastId = byId.keySet().stream().max(Integer::compare).orElseThrow();
    return new StreamSchema(
        last.version() + 1, StreamSchema.numbered(proposed, new AtomicInteger(lastId)));
  }

  /** Throws a runtime exception unless each version, taken alone, could have been made here. */
  public static void checkStored(List<StreamSchema> versions) {
    if (versions.isEmpty()) {
      throw new IllegalArgumentException("it has no columns");
    }
    int expected = 1;
    for (StreamSchema version : versions) {
      SchemaRules.check(version.columns());
      Set<Integer> ids = new HashSet<>();
      if (version.version() != expected++
          || !flatten(version.columns())
              .allMatch(
                  field -> field.id() > StreamColumns.LAST_RESERVED_ID && ids.add(field.id()))) {
        throw new IllegalArgumentException("its schema versions or field ids are misnumbered");
      }
    }
  }

  /** The fields at every depth. */
  public static Stream<Column> flatten(List<Column> fields) {
    return fields.stream()
        .flatMap(field -> Stream.concat(Stream.of(field), flatten(field.type().children())));
  }

  private static void checkFields(
      String parent, List<Column> last, List<Column> ever, List<Column> proposed) {
    for (Column field : proposed) {
      String path = parent + field.name();
      Column before = find(last, field);
      if (!field.nullable() && (before == null || before.nullable())) {
        throw INVALID.error(
            "Cannot make column '%s' NOT NULL: records that are stored may have no value for it. Let it be nullable.",
            path);
      }
      Column known = find(ever, field);
      if (known != null) {
        checkType(
            path,
            before == null ? List.of() : before.type().children(),
            known.type(),
            field.type());
      } else if (field.id() != 0) {
        throw INVALID.error(
            "Cannot move column '%s' into or out of a row. Add a new column.", path);
      }
    }
  }

  private static void checkType(
      String path, List<Column> lastChildren, ColumnType from, ColumnType to) {
    boolean keyChanges =
        from.kind() == ColumnType.Kind.MAP
            && to.kind() == ColumnType.Kind.MAP
            && !from.children().get(0).type().equals(to.children().get(0).type());
    if (keyChanges || !widens(from, to)) {
      throw INVALID.error(
          "Cannot change column '%s' from %s to %s. A type can only widen: an integer to a larger one, FLOAT to DOUBLE, or a DECIMAL or a time to a higher precision. A map's key cannot change. Add another column instead.",
          path, from, to);
    }
    checkFields(path + ".", lastChildren, from.children(), to.children());
  }

  private static boolean widens(ColumnType from, ColumnType to) {
    if (from.kind() == to.kind()) {
      return to.precision() >= from.precision() && to.scale() == from.scale();
    }
    List<ColumnType.Kind> integers =
        List.of(
            ColumnType.Kind.TINYINT,
            ColumnType.Kind.SMALLINT,
            ColumnType.Kind.INT,
            ColumnType.Kind.BIGINT);
    return integers.contains(from.kind())
        ? integers.indexOf(to.kind()) > integers.indexOf(from.kind())
        : from.kind() == ColumnType.Kind.FLOAT && to.kind() == ColumnType.Kind.DOUBLE;
  }

  /** {@code earlier} is null if the parent of these fields is new. */
  private static List<Column> merge(@Nullable List<Column> earlier, List<Column> fields) {
    if (earlier == null) {
      return fields;
    }
    List<Column> merged = new ArrayList<>();
    for (Column old : earlier) {
      Column field = find(fields, old);
      ColumnType type =
          field == null
              ? old.type()
              : field.type().withChildren(merge(old.type().children(), field.type().children()));
      merged.add(
          new Column(
              old.id(),
              old.name(),
              type,
              field == null || field.nullable() || old.nullable(),
              null));
    }
    for (Column field : fields) {
      if (find(earlier, field) == null) {
        merged.add(
            new Column(
                field.id(), freeName(merged, field.name(), field.id()), field.type(), true, null));
      }
    }
    return merged;
  }

  private static String freeName(List<Column> siblings, String name, int id) {
    return siblings.stream().anyMatch(sibling -> sibling.name().equalsIgnoreCase(name))
        ? freeName(siblings, name + "_" + id, id)
        : name;
  }

  private static void addLoosened(List<Column> then, List<Column> later, Set<Integer> loosened) {
    for (Column field : then) {
      Column now = find(later, field);
      if (!field.nullable() && (now == null || now.nullable())) {
        loosened.add(field.id());
      } else if (now != null) {
        addLoosened(field.type().children(), now.type().children(), loosened);
      }
    }
  }

  private static @Nullable Column find(List<Column> fields, Column wanted) {
    for (Column field : fields) {
      if (field.id() == wanted.id()) {
        return field;
      }
    }
    return null;
  }
}
