package dev.lakestream.flink.internal.table.sink;

import static dev.lakestream.internal.write.RecordWriter.ANY_PARTITION;

import dev.lakestream.flink.internal.sink.RecordEncoder;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.internal.write.RowEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;

/** The encoders of SQL tables. */
final class RowEncoders {
  private RowEncoders() {}

  /**
   * Encodes in the stream's own format.
   *
   * @param declared for each physical column of the table, the name of the stream's column
   */
  static RecordEncoder.Factory<RowData> typed(List<String> declared, WritableMetadata metadata) {
    return (stream, initialization) -> {
      RowEncoder encoder = new RowEncoder(stream);
      List<Column> columns = stream.schema().columns();
      List<Consumer<RowData>> fields = new ArrayList<>();
      for (int i = 0; i < columns.size(); i++) {
        Column column = columns.get(i);
        ValueVector vector = encoder.row().field(i);
        int position = declared.indexOf(column.name());
        if (position < 0) {
          fields.add(row -> vector.appendNull());
        } else {
          ValueCopier copier = ValueCopier.of(stream.id(), column.name(), column.type(), vector);
          fields.add(row -> copier.copy(row, position));
        }
      }
      return (row, context, writer) -> {
        for (int i = 0; i < fields.size(); i++) {
          fields.get(i).accept(row);
        }
        encoder.writeRow(
            writer, ANY_PARTITION, metadata.timestampOrNow(row), metadata.headers(row));
      };
    };
  }

  /** Takes a Flink format's bytes as the value. Null is a tombstone. */
  static RecordEncoder.Factory<RowData> formatted(
      SerializationSchema<RowData> format, int physicalCount, WritableMetadata metadata) {
    return (stream, initialization) -> {
      format.open(initialization);
      ProjectedRowData physical =
          ProjectedRowData.from(IntStream.range(0, physicalCount).toArray());
      RowEncoder keys = new RowEncoder(stream);
      return (row, context, writer) -> {
        byte[] value = format.serialize(physical.replaceRow(row));
        byte[] key = metadata.key(row);
        RecordEncoder.append(
            writer,
            ANY_PARTITION,
            metadata.timestampOrNow(row),
            key != null ? key : keys.keyOf(value),
            value,
            metadata.headers(row));
      };
    };
  }
}
