package dev.lakestream.internal.catalog;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnParser;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a user asks for in creating a stream.
 *
 * @param columns they need no ids
 * @param options see {@link StreamOptions}
 * @param attributes what an engine keeps for itself, each key starting with the engine's name
 */
public record StreamSpec(
    List<Column> columns,
    Map<String, String> options,
    @Nullable String comment,
    Map<String, String> attributes) {

  /** From a SQL column list, which may be empty if the options give the columns. */
  public static StreamSpec of(String columns, Map<String, String> options) {
    return new StreamSpec(
        columns.isBlank() ? List.of() : ColumnParser.parse(columns), options, null, Map.of());
  }
}
