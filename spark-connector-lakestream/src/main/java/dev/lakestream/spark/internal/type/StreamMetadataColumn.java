package dev.lakestream.spark.internal.type;

import dev.lakestream.internal.schema.StreamColumns;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;

/** A stream column, which Spark hides from {@code SELECT *}. */
public record StreamMetadataColumn(String name, DataType dataType, boolean isNullable)
    implements MetadataColumn {
  public static MetadataColumn[] all() {
    return StreamColumns.ALL.stream()
        .map(c -> new StreamMetadataColumn(c.name(), SparkTypes.toSpark(c.type()), c.nullable()))
        .toArray(MetadataColumn[]::new);
  }
}
