package dev.lakestream.flink.internal.table.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;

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
  HEADER_LIST(
      "header-list",
      DataTypes.ARRAY(
              DataTypes.ROW(
                  DataTypes.FIELD("key", DataTypes.STRING()),
                  DataTypes.FIELD("value", DataTypes.BYTES())))
          .notNull(),
      StreamColumns.HEADERS),
  /** Always null: a partition has no leader. */
  LEADER_EPOCH("leader-epoch", DataTypes.INT(), StreamColumns.TIMESTAMP),
  KEY("key", DataTypes.BYTES(), StreamColumns.KEY);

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
}
