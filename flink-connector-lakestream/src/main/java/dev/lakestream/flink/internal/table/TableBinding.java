package dev.lakestream.flink.internal.table;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A SQL table, tied to the streams that it reads or writes. It lives only in the planner.
 *
 * @param streams those selected at planning, which all fit the view; a pattern may have none yet
 * @param options the table's options; no key is unknown
 * @param upsert whether a record replaces the row of its key, and a tombstone deletes it. That is
 *     so with a primary key, unless the value's format is itself a changelog.
 * @param batch whether the job runs in batch mode
 * @param zone the session's time zone
 */
public record TableBinding(
    WarehouseConfig warehouse,
    StreamSelection selection,
    List<StreamDescriptor> streams,
    ReadableConfig options,
    ResolvedSchema schema,
    View view,
    boolean upsert,
    boolean batch,
    ZoneId zone) {

  /** How the table sees a record. */
  public sealed interface View {}

  /**
   * Through each stream's own format and schema. In an upsert table, the stream has the table's
   * primary key.
   *
   * @param columns the physical columns as declared, with no ids. {@link ColumnMatcher} finds a
   *     stream's own for them.
   * @param json set if the table asked for Flink's json format, for which this view stands in
   */
  public record Typed(List<Column> columns, @Nullable Formatted json) implements View {}

  /**
   * As bytes, through Flink's formats. An upsert table always has a key part.
   *
   * @param projectable whether the value's format gives the same rows when it is asked for fewer
   *     columns
   */
  public record Formatted(@Nullable Part key, Part value, boolean projectable) implements View {}

  /**
   * A record's key or value. Each call of a supplier makes a new format.
   *
   * @param positions for each field of the part, its position among the physical columns
   * @param rowType what the format is given: those columns, a key's without their prefix
   */
  public record Part(
      List<Integer> positions,
      DataType rowType,
      Supplier<DecodingFormat<DeserializationSchema<RowData>>> decoding,
      Supplier<EncodingFormat<SerializationSchema<RowData>>> encoding) {}

  /** The row of the table's physical columns. */
  public DataType physicalType() {
    return schema.toPhysicalRowDataType();
  }

  /** The primary key's positions among the physical columns; empty if there is none. */
  public List<Integer> primaryKey() {
    return Arrays.stream(schema.getPrimaryKeyIndexes()).boxed().toList();
  }

  /** Whether streams may yet join those found at planning. */
  public boolean hasPattern() {
    return selection instanceof StreamSelection.Matching;
  }

  /** Whether the table names exactly one stream, and not by a pattern. */
  public boolean hasOneStream() {
    return streams.size() == 1 && !hasPattern();
  }

  // The options may hold secrets.
  @Override
  public String toString() {
    return selection.toString();
  }
}
