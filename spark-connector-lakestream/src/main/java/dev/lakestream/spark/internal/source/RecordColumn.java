package dev.lakestream.spark.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.ValueVector;
import java.util.Arrays;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** The columns of Spark's Kafka source, in its order. */
enum RecordColumn {
  KEY("key", "BINARY"),
  VALUE("value", "BINARY"),
  TOPIC("topic", "STRING"),
  PARTITION("partition", "INT"),
  OFFSET("offset", "BIGINT"),
  TIMESTAMP("timestamp", "TIMESTAMP_LTZ"),
  TIMESTAMP_TYPE("timestampType", "INT"),
  HEADERS("headers", "ARRAY<STRUCT<key: STRING, value: BINARY>>");

  // Kafka's numbers for who set a record's time.
  private static final int CREATE_TIME = 0;
  private static final int LOG_APPEND_TIME = 1;

  @SuppressWarnings("ImmutableEnumChecker") // Spark's types are immutable.
  private final StructField field;

  RecordColumn(String name, String type) {
    this.field = DataTypes.createStructField(name, DataType.fromDDL(type), true);
  }

  static RecordColumn named(String name) {
    return Arrays.stream(values())
        .filter(column -> column.field.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  StructField field() {
    return field;
  }

  ValueVector vector(LogSlice slice, RecordBatch records) {
    return switch (this) {
      case KEY -> records.keys();
      case VALUE -> records.values();
      case TOPIC -> repeating(slice.stream().id().toString().getBytes(UTF_8), records.size());
      case PARTITION -> LongVector.repeating(slice.partition(), records.size());
      case OFFSET -> records.offsets();
      case TIMESTAMP -> records.timestamps();
      case TIMESTAMP_TYPE ->
          LongVector.repeating(
              records.logAppendTime() ? LOG_APPEND_TIME : CREATE_TIME, records.size());
      case HEADERS -> records.headers();
    };
  }

  private static BytesVector repeating(byte[] value, int count) {
    BytesVector vector = BytesVector.over(value, count);
    for (int row = 0; row < count; row++) {
      vector.appendSlice(0, value.length);
    }
    return vector;
  }
}
