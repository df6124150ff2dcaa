package dev.lakestream.flink.internal.table;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/**
 * A SQL table, tied to the stream that it reads or writes. It lives only in the planner.
 *
 * @param options the table's options; no key is unknown
 * @param physicalType the row of the table's physical columns
 * @param batch whether the job runs in batch mode
 */
public record TableBinding(
    WarehouseConfig warehouse,
    StreamDescriptor stream,
    ReadableConfig options,
    DataType physicalType,
    View view,
    boolean batch) {

  /** How the table sees a record's value. */
  public sealed interface View {}

  /**
   * Through the stream's own format and schema.
   *
   * @param columns for each physical column, the stream's column that it is. They may be a subset
   *     of the stream's, in any order. Nested fields are the same, in the same order; only
   *     nullability and the precision of TIME, which Flink's planner drops, may differ.
   */
  public record Typed(List<Column> columns) implements View {}

  /** As bytes, through a Flink format. Each call makes a new format. */
  public record Formatted(
      Supplier<DecodingFormat<DeserializationSchema<RowData>>> decoding,
      Supplier<EncodingFormat<SerializationSchema<RowData>>> encoding)
      implements View {}

  // The options may hold secrets.
  @Override
  public String toString() {
    return stream.id().toString();
  }
}
