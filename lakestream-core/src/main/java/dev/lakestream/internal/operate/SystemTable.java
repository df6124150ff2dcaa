package dev.lakestream.internal.operate;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;

/**
 * A read-only table that every stream has.
 *
 * @param name what follows the stream's name and a dollar sign
 * @param inAttached whether it has a meaning for a stream of an attached cluster
 * @param rows asks the stores, as late as it can
 */
public record SystemTable(
    String name,
    String description,
    boolean inAttached,
    List<Column> columns,
    BiFunction<Warehouse, StreamDescriptor, Iterator<ResultRow>> rows) {

  static <T> SystemTable of(
      String name,
      String description,
      boolean inAttached,
      Layout<T> layout,
      BiFunction<Warehouse, StreamDescriptor, Iterator<T>> rows) {
    return new SystemTable(
        name,
        description,
        inAttached,
        layout.columns(),
        rows.andThen(all -> Iterators.flatMap(all, row -> List.of(layout.toRow(row)).iterator())));
  }
}
