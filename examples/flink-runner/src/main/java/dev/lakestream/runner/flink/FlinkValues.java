package dev.lakestream.runner.flink;

import dev.lakestream.runner.Result;
import dev.lakestream.runner.Values;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Turns Flink's values into the plain ones that are printed. */
final class FlinkValues {
  private FlinkValues() {}

  static Result.Row convert(Row row) {
    return new Result.Row(row.getKind().shortString(), each(row.getArity(), row::getField));
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Row row) {
      return Values.struct(List.copyOf(row.getFieldNames(true)), convert(row).values());
    } else if (value instanceof Map<?, ?> map) {
      return Values.map(map, FlinkValues::plain);
    } else if (value != null && value.getClass().isArray() && !(value instanceof byte[])) {
      return each(Array.getLength(value), i -> Array.get(value, i));
    }
    return value;
  }

  private static List<@Nullable Object> each(int count, IntFunction<@Nullable Object> values) {
    return IntStream.range(0, count).mapToObj(i -> plain(values.apply(i))).toList();
  }
}
