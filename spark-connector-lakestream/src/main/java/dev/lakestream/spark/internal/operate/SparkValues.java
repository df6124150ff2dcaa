package dev.lakestream.spark.internal.operate;

import dev.lakestream.internal.operate.ResultRow;
import java.time.Instant;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Plain Java values to and from those that Spark's rows hold. */
final class SparkValues {
  private SparkValues() {}

  static InternalRow toSpark(ResultRow row) {
    GenericInternalRow result = new GenericInternalRow(row.size());
    for (int column = 0; column < row.size(); column++) {
      Object value = row.get(column);
      if (value instanceof String text) {
        value = UTF8String.fromString(text);
      } else if (value instanceof Instant time) {
        value = DateTimeUtils.instantToMicros(time);
      }
      result.update(column, value);
    }
    return result;
  }

  static @Nullable Object fromSpark(InternalRow row, int column, DataType type) {
    if (row.isNullAt(column)) {
      return null;
    } else if (type instanceof TimestampType) {
      return DateTimeUtils.microsToInstant(row.getLong(column));
    }
    Object value = row.get(column, type);
    return value instanceof UTF8String ? value.toString() : value;
  }
}
