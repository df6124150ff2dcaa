package dev.lakestream.internal.operate;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import java.time.Instant;
import java.util.Map;

/** A procedure's parameter, whose argument is a {@code T}. */
record Parameter<T>(String name, Class<T> type, boolean optional, String description) {
  private static final Map<Class<?>, ColumnType> TYPES =
      Map.of(
          Boolean.class, ColumnType.BOOLEAN,
          Integer.class, ColumnType.INT,
          Long.class, ColumnType.BIGINT,
          String.class, ColumnType.STRING,
          Instant.class, Layout.TIME);

  static <T> Parameter<T> required(String name, Class<T> type, String description) {
    return new Parameter<>(name, type, false, description);
  }

  static <T> Parameter<T> optional(String name, Class<T> type, String description) {
    return new Parameter<>(name, type, true, description);
  }

  Column toColumn() {
    return new Column(0, name, requireNonNull(TYPES.get(type)), optional, description);
  }
}
