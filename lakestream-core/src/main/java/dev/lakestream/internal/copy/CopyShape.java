package dev.lakestream.internal.copy;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The columns of a copy's table, and where its rows go. It is stored, and knows columns by their
 * field ids, so that they can be renamed.
 *
 * @param columns the user's, as the stream declares them
 * @param key empty in append mode
 */
public record CopyShape(
    CopyOptions.Mode mode,
    List<Column> columns,
    List<Integer> key,
    List<Partition> partitioning,
    List<Sort> sorting) {
  private static final List<Column> POSITION =
      List.of(
          StreamColumns.PARTITION,
          StreamColumns.OFFSET,
          StreamColumns.TIMESTAMP,
          StreamColumns.KEY,
          StreamColumns.HEADERS);

  /** See {@link PartitionTerm}. */
  public record Partition(int fieldId, PartitionTerm.Transform transform, int width) {}

  /** See {@link SortTerm}. */
  public record Sort(int fieldId, boolean descending, boolean nullsFirst) {}

  /** The shape of a new table, for a stream with these columns. */
  public static CopyShape of(
      CopyPolicy policy, List<Column> streamColumns, List<Column> streamKey) {
    return new ShapeBuilder(policy, sourceOf(policy, streamColumns)).build(streamKey);
  }

  /** The fields of a stream that become the copy's columns. */
  public static List<Column> sourceOf(CopyPolicy policy, List<Column> streamColumns) {
    return policy.get(CopyOptions.MODE) == CopyOptions.Mode.CDC
        ? Envelope.of(policy, streamColumns).after().type().children()
        : streamColumns;
  }

  /** Those that follow the user's. Only a log has a use for tombstones. */
  public static List<Column> streamColumns(CopyOptions.Mode mode) {
    return mode == CopyOptions.Mode.APPEND
        ? Stream.concat(POSITION.stream(), Stream.of(StreamColumns.TOMBSTONE)).toList()
        : POSITION;
  }

  public CopyShape withColumns(List<Column> others) {
    return new CopyShape(mode, others, key, partitioning, sorting);
  }

  /** All of the table's. A key is never null, and a tombstone in a log has no values. */
  public List<Column> tableColumns() {
    Stream<Column> own = columns.stream().map(c -> c.withNullable(c.nullable() || key.isEmpty()));
    return Stream.concat(own, streamColumns(mode).stream())
        .map(c -> c.withNullable(c.nullable() && !key.contains(c.id())))
        .toList();
  }

  /** The fields that the table cannot do without. */
  public Set<Integer> placingIds() {
    Set<Integer> ids = new HashSet<>(key);
    partitioning.forEach(partition -> ids.add(partition.fieldId()));
    sorting.forEach(sort -> ids.add(sort.fieldId()));
    return ids;
  }
}
