package dev.lakestream.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the columns that a policy names, and checks that they suit their purpose. */
final class ShapeBuilder {
  private final CopyPolicy policy;
  private final CopyOptions.Mode mode;
  private final List<Column> own;
  private final List<Column> all;

  ShapeBuilder(CopyPolicy policy, List<Column> columns) {
    this.policy = policy;
    this.mode = policy.get(CopyOptions.MODE);
    this.own = columns;
    this.all = Stream.concat(columns.stream(), CopyShape.streamColumns(mode).stream()).toList();
  }

  CopyShape build(List<Column> streamKey) {
    List<CopyShape.Partition> partitioning =
        policy.get(CopyOptions.PARTITION_BY).stream().map(this::partition).toList();
    // Iceberg allows no column to be cut by two units of time, or in two ways of one kind.
    checkDistinct(
        CopyOptions.PARTITION_BY,
        partitioning.stream()
            .map(
                term ->
                    List.of(
                        term.fieldId(),
                        term.transform().inIceberg(term.width()).dedupName().replaceAll("\\d", "")))
            .toList());
    List<CopyShape.Sort> sorting =
        policy.get(CopyOptions.SORT_BY).stream()
            .map(
                term ->
                    new CopyShape.Sort(
                        find(CopyOptions.SORT_BY, all, term.path()).id(),
                        term.descending(),
                        term.nullsFirst()))
            .toList();
    checkDistinct(CopyOptions.SORT_BY, sorting.stream().map(CopyShape.Sort::fieldId).toList());
    return new CopyShape(mode, own, key(streamKey), partitioning, sorting);
  }

  private List<Integer> key(List<Column> streamKey) {
    if (mode == CopyOptions.Mode.APPEND) {
      return List.of();
    }
    List<Integer> named =
        policy.get(CopyOptions.PRIMARY_KEY).stream()
            .map(name -> find(CopyOptions.PRIMARY_KEY, own, List.of(name)).id())
            .toList();
    checkDistinct(CopyOptions.PRIMARY_KEY, named);
    if (mode == CopyOptions.Mode.CDC || streamKey.isEmpty()) {
      return named.isEmpty() ? List.of(StreamColumns.KEY.id()) : named;
    }
    List<Integer> ofStream = streamKey.stream().map(Column::id).toList();
    if (!named.isEmpty() && !Set.copyOf(named).equals(Set.copyOf(ofStream))) {
      throw INVALID.error(
          "Option '%s' differs from the stream's key fields, and only records with the same key are in order. Remove the option.",
          policy.key(CopyOptions.PRIMARY_KEY));
    }
    return streamKey.stream().allMatch(column -> column.type().children().isEmpty())
        ? ofStream
        : List.of(StreamColumns.KEY.id());
  }

  private CopyShape.Partition partition(PartitionTerm term) {
    Column column = find(CopyOptions.PARTITION_BY, all, term.path());
    if (!term.transform()
        .inIceberg(term.width())
        .canTransform(IcebergSchemas.type(column.type()))) {
      throw INVALID.error(
          "Cannot apply %s to column '%s' in option '%s': it is a %s. Use another column or transform.",
          term.transform().name().toLowerCase(Locale.ROOT),
          column.name(),
          policy.key(CopyOptions.PARTITION_BY),
          column.type());
    }
    return new CopyShape.Partition(column.id(), term.transform(), term.width());
  }

  private Column find(Option<?> option, List<Column> among, List<String> path) {
    List<Column> fields = among;
    Column found = null;
    for (String name : path) {
      found =
          fields.stream()
              .filter(field -> field.name().equalsIgnoreCase(name))
              .findFirst()
              .orElse(null);
      fields =
          found != null && found.type().kind() == ColumnType.Kind.ROW
              ? found.type().children()
              : List.of();
    }
    if (found == null || !found.type().children().isEmpty()) {
      throw INVALID.error(
          "Cannot use '%s' in option '%s'. Name a column of a simple type; the columns are: %s.",
          String.join(".", path), policy.key(option), UserNames.shown(Column.toSql(among)));
    }
    return found;
  }

  private void checkDistinct(Option<?> option, List<?> terms) {
    if (Set.copyOf(terms).size() < terms.size()) {
      throw INVALID.error(
          "Option '%s' uses a column twice in the same way. Keep one.", policy.key(option));
    }
  }
}
