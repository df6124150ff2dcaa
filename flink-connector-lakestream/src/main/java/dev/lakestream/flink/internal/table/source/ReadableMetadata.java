package dev.lakestream.flink.internal.table.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** The metadata columns: the Kafka connector's, and the record's key. */
public enum ReadableMetadata {
  TOPIC("topic", DataTypes.STRING().notNull(), StreamColumns.TIMESTAMP),
  PARTITION("partition", DataTypes.INT().notNull(), StreamColumns.TIMESTAMP),
  OFFSET("offset", DataTypes.BIGINT().notNull(), StreamColumns.OFFSET),
  TIMESTAMP("timestamp", DataTypes.TIMESTAMP_LTZ(3).notNull(), StreamColumns.TIMESTAMP),
  TIMESTAMP_TYPE("timestamp-type", DataTypes.STRING().notNull(), StreamColumns.TIMESTAMP),
  HEADERS(
      "headers",
      DataTypes.MAP(DataTypes.STRING(), DataTypes.BYTES()).notNull(),
      StreamColumns.HEADERS),
  KEY("key", DataTypes.BYTES(), StreamColumns.KEY);

  private static final ColumnType HEADER_MAP =
      ColumnType.map(ColumnType.STRING, ColumnType.BYTES, true);
  private static final StringData CREATE_TIME = StringData.fromString("CreateTime");

  private static final StringData LOG_APPEND_TIME = StringData.fromString("LogAppendTime");

  private final String key;

  @SuppressWarnings("ImmutableEnumChecker") // It is immutable, but not annotated.
  private final DataType type;

  /** The column that holds it. Those that need none name the timestamp, which every scan reads. */
  @SuppressWarnings("ImmutableEnumChecker")
  final Column source;

  ReadableMetadata(String key, DataType type, Column source) {
    this.key = key;
    this.type = type;
    this.source = source;
  }

  /** Fails for a key that is none of these. */
  public static ReadableMetadata of(String key) {
    return Arrays.stream(values())
        .filter(metadata -> metadata.key.equals(key))
        .findFirst()
        .orElseThrow(
            () ->
                INVALID.error(
                    "A stream has no metadata '%s'. Use one of: %s.",
                    key, String.join(", ", types().keySet())));
  }

  static Map<String, DataType> types() {
    Map<String, DataType> types = new LinkedHashMap<>();
    for (ReadableMetadata metadata : values()) {
      types.put(metadata.key, metadata.type);
    }
    return types;
  }

  /** The row, followed by the record's metadata. {@code vectors} finds each one's source. */
  static RowData append(
      RowData physical,
      List<ReadableMetadata> wanted,
      LogRef log,
      boolean logAppendTime,
      Function<Column, ValueVector> vectors,
      int row) {
    GenericRowData values = new GenericRowData(wanted.size());
    for (int i = 0; i < wanted.size(); i++) {
      ReadableMetadata metadata = wanted.get(i);
      values.setField(i, metadata.read(log, logAppendTime, vectors.apply(metadata.source), row));
    }
    return new JoinedRowData(physical.getRowKind(), physical, values);
  }

  private @Nullable Object read(LogRef log, boolean logAppendTime, ValueVector vector, int row) {
    return switch (this) {
      case TOPIC -> StringData.fromString(log.stream().toString());
      case PARTITION -> log.partition();
      case TIMESTAMP_TYPE -> logAppendTime ? LOG_APPEND_TIME : CREATE_TIME;
      case HEADERS -> VectorValues.map(HEADER_MAP, (ListVector) vector, row);
      case OFFSET, TIMESTAMP, KEY -> VectorValues.value(source.type(), vector, row);
    };
  }
}
