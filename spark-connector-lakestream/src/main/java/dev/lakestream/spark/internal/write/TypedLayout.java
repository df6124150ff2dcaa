package dev.lakestream.spark.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.RowEncoder;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Rows of a stream's own columns. Spark fits a batch query to the table first, but hands over a
 * streaming query's columns as they are.
 *
 * @param deletes whether every row deletes its key
 */
record TypedLayout(StreamDescriptor stream, StructType query, boolean deletes)
    implements RowLayout {

  static TypedLayout checked(StreamDescriptor stream, StructType query, boolean deletes) {
    TypedLayout layout = new TypedLayout(stream, query, deletes);
    int tombstone = layout.tombstoneOrdinal();
    if ((deletes || tombstone >= 0) && stream.primaryKey().isEmpty()) {
      throw INVALID.error(
          "Cannot delete keys from stream %s: it has no primary key. Remove %s.",
          stream.id(),
          deletes ? "option 'operation'" : "column '" + StreamColumns.TOMBSTONE.name() + "'");
    }
    if (tombstone >= 0 && !query.apply(tombstone).dataType().equals(DataTypes.BooleanType)) {
      throw INVALID.error(
          "Cannot write column '%s' of type %s to stream %s. Cast it to BOOLEAN.",
          StreamColumns.TOMBSTONE.name(), query.apply(tombstone).dataType().sql(), stream.id());
    }
    layout.copier();
    return layout;
  }

  @Override
  public Consumer<InternalRow> open(TaskWriter task) {
    RowCopier copier = copier();
    RowEncoder encoder = new RowEncoder(stream);
    RecordWriter writer = task.open(stream);
    int tombstone = tombstoneOrdinal();
    return row -> {
      copier.copyFields(row, encoder.row());
      if (deletes || (tombstone >= 0 && !row.isNullAt(tombstone) && row.getBoolean(tombstone))) {
        encoder.writeTombstone(writer, task.now(), List.of());
      } else {
        encoder.writeRow(writer, RecordWriter.ANY_PARTITION, task.now(), List.of());
      }
    };
  }

  private RowCopier copier() {
    List<Column> columns =
        stream.schema().columns().stream()
            .map(
                column ->
                    deletes && !stream.primaryKey().contains(column)
                        ? Column.of(column.name(), column.type(), true)
                        : column)
            .toList();
    return new RowCopier(stream.id(), "", query, columns, tombstoneOrdinal());
  }

  private int tombstoneOrdinal() {
    return List.of(query.fieldNames()).indexOf(StreamColumns.TOMBSTONE.name());
  }
}
