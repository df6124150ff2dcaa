package dev.lakestream.flink.internal.table.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.internal.write.RecordWriter.ANY_PARTITION;

import dev.lakestream.flink.internal.sink.RecordEncoder;
import dev.lakestream.flink.internal.table.ColumnMatcher;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.internal.write.RowEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;

/**
 * Encodes rows in each stream's own format.
 *
 * @param declared the table's physical columns
 * @param primaryKey empty unless it is an upsert table
 */
record TypedEncoders(List<Column> declared, List<String> primaryKey, WritableMetadata metadata)
    implements RecordEncoder.Factory<RowData> {

  /** Fails if the table leaves out a column that may not be null. */
  static void checkRequiredColumns(List<Column> declared, StreamDescriptor stream) {
    for (Column column : stream.schema().columns()) {
      if (!column.nullable()
          && declared.stream().noneMatch(mine -> mine.name().equals(column.name()))) {
        throw INVALID.error(
            "Cannot write to stream %s from a table that leaves out its column %s. Declare that column.",
            stream.id(), column);
      }
    }
  }

  @Override
  public int schemaVersion(StreamDescriptor stream, int first) {
    return first;
  }

  @Override
  public RecordEncoder<RowData> forStream(StreamDescriptor stream) {
    // A pattern may select a stream that the planner never saw.
    List<String> names =
        ColumnMatcher.WRITING.match(declared, stream).stream().map(Column::name).toList();
    checkRequiredColumns(declared, stream);
    if (!primaryKey.isEmpty()) {
      ColumnMatcher.checkPrimaryKey(primaryKey, stream);
    }

    RowEncoder encoder = new RowEncoder(stream);
    List<Consumer<RowData>> wholeRow = new ArrayList<>();
    List<Consumer<RowData>> keyAlone = new ArrayList<>();
    List<Column> columns = stream.schema().columns();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      ValueVector vector = encoder.row().field(i);
      int position = names.indexOf(column.name());
      ValueCopier copier = ValueCopier.of(stream.id(), column.name(), column.type(), vector);
      Consumer<RowData> copy = row -> copier.copy(row, position);
      Consumer<RowData> skip = row -> vector.appendNull();
      wholeRow.add(position >= 0 ? copy : skip);
      keyAlone.add(primaryKey.contains(column.name()) ? copy : skip);
    }
    return (row, eventTime, writer) -> {
      boolean deletes = Upserts.deletes(row);
      List<Consumer<RowData>> fields = deletes ? keyAlone : wholeRow;
      for (int i = 0; i < fields.size(); i++) {
        fields.get(i).accept(row);
      }
      if (deletes) {
        encoder.writeTombstone(writer, metadata.timestampOrNow(row), metadata.headers(row));
      } else {
        encoder.writeRow(
            writer, ANY_PARTITION, metadata.timestampOrNow(row), metadata.headers(row));
      }
    };
  }
}
