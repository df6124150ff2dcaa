package dev.lakestream.flink.internal.table.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.codec.KeyCodec;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Makes a tombstone's row: its key's columns, and null for the others. For one thread. */
final class Deletes {
  private final KeyCodec codec;
  private final List<Column> keyColumns;

  /** For each produced field, its position in the key, or -1. */
  private final int[] positions;

  Deletes(StreamDescriptor stream, List<List<String>> paths) {
    this.codec = stream.keyCodec();
    this.keyColumns = stream.keyColumns();
    List<String> names = keyColumns.stream().map(Column::name).toList();
    this.positions = paths.stream().mapToInt(path -> names.indexOf(path.get(0))).toArray();
  }

  RowData of(byte @Nullable [] key, LogRef log, long offset) {
    if (key == null) {
      throw unreadable(log, offset, "it has no key");
    }
    // A new one each time, since the row's strings point into it.
    StructVector decoded = StructVector.of(keyColumns, 1);
    try {
      codec.decode(key, 0, key.length, decoded);
    } catch (BadRecordException e) {
      throw unreadable(log, offset, e.getMessage());
    }
    GenericRowData row = new GenericRowData(RowKind.DELETE, positions.length);
    for (int i = 0; i < positions.length; i++) {
      int inKey = positions[i];
      if (inKey >= 0) {
        row.setField(i, VectorValues.value(keyColumns.get(inKey).type(), decoded.field(inKey), 0));
      }
    }
    return row;
  }

  private static LakestreamException unreadable(LogRef log, long offset, @Nullable String reason) {
    return INVALID.error(
        "Cannot tell which row the tombstone at offset %d of %s deletes: %s. Trim the partition past it, or read the stream through a table with 'key.format' and 'value.format'.",
        offset, log, reason);
  }
}
