package dev.lakestream.runner;

import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a query, fetched as they are printed.
 *
 * @param live whether rows may come slowly and change earlier ones, as a streaming query's do
 */
public record Result(List<String> columns, Iterator<Row> rows, boolean live) {
  public static final String INSERT = "+I";

  /**
   * One row.
   *
   * @param change {@link #INSERT}, or Flink's {@code -U}, {@code +U} or {@code -D}
   * @param values as {@link Values} describes them
   */
  public record Row(String change, List<@Nullable Object> values) {}

  /** Converts an engine's rows as they are asked for. */
  public static <T> Iterator<Row> converting(Iterator<T> rows, Function<T, Row> convert) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return rows.hasNext();
      }

      @Override
      public Row next() {
        return convert.apply(rows.next());
      }
    };
  }
}
