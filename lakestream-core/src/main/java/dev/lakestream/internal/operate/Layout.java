package dev.lakestream.internal.operate;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The columns of a result, each with the way to get its value from a {@code T}. */
final class Layout<T> {
  static final ColumnType TIME = ColumnType.of(ColumnType.Kind.TIMESTAMP_LTZ, 3);

  /** Gives one column's value. */
  interface Getter<T, V> {
    @Nullable V get(T row);
  }

  private final List<Column> columns = new ArrayList<>();
  private final List<Getter<T, ?>> getters = new ArrayList<>();

  Layout<T> partition(Getter<T, Integer> value) {
    return add("partition_id", ColumnType.INT, "The partition's number.", value);
  }

  Layout<T> number(String name, String comment, Getter<T, Long> value) {
    return add(name, ColumnType.BIGINT, comment, value);
  }

  Layout<T> text(String name, String comment, Getter<T, String> value) {
    return add(name, ColumnType.STRING, comment, value);
  }

  Layout<T> flag(String name, String comment, Getter<T, Boolean> value) {
    return add(name, ColumnType.BOOLEAN, comment, value);
  }

  Layout<T> time(String name, String comment, Getter<T, Long> millis) {
    return add(
        name,
        TIME,
        comment,
        row -> {
          Long value = millis.get(row);
          return value == null ? null : Instant.ofEpochMilli(value);
        });
  }

  private Layout<T> add(String name, ColumnType type, String comment, Getter<T, ?> value) {
    columns.add(new Column(0, name, type, true, comment));
    getters.add(value);
    return this;
  }

  List<Column> columns() {
    return List.copyOf(columns);
  }

  ResultRow toRow(T source) {
    return new ResultRow() {
      @Override
      public int size() {
        return getters.size();
      }

      @Override
      public @Nullable Object get(int column) {
        return getters.get(column).get(source);
      }
    };
  }
}
