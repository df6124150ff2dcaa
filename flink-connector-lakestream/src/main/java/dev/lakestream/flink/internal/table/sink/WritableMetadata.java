package dev.lakestream.flink.internal.table.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** Reads a record's timestamp, headers and key from the fields after a row's physical columns. */
final class WritableMetadata implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String TIMESTAMP = "timestamp";
  private static final String HEADERS = "headers";
  private static final String KEY = "key";
  private static final int ABSENT = -1;

  private final StreamId stream;
  private final int timestampField;
  private final int headersField;
  private final int keyField;

  WritableMetadata(StreamId stream, int physicalCount, List<String> names) {
    this.stream = stream;
    this.timestampField = field(TIMESTAMP, physicalCount, names);
    this.headersField = field(HEADERS, physicalCount, names);
    this.keyField = field(KEY, physicalCount, names);
  }

  /** A typed table's key comes from the stream's {@code key.fields}. */
  static Map<String, DataType> ofTypedTable() {
    Map<String, DataType> types = new LinkedHashMap<>();
    types.put(TIMESTAMP, DataTypes.TIMESTAMP_LTZ(3));
    types.put(HEADERS, DataTypes.MAP(DataTypes.STRING(), DataTypes.BYTES()));
    return types;
  }

  static Map<String, DataType> ofFormattedTable() {
    Map<String, DataType> types = ofTypedTable();
    types.put(KEY, DataTypes.BYTES());
    return types;
  }

  long timestampOrNow(RowData row) {
    return isMissing(row, timestampField)
        ? System.currentTimeMillis()
        : row.getTimestamp(timestampField, 3).getMillisecond();
  }

  byte @Nullable [] key(RowData row) {
    return isMissing(row, keyField) ? null : row.getBinary(keyField);
  }

  @SuppressWarnings("NullAway") // javac 17 hides that a compiled Header takes a null value
  List<Header> headers(RowData row) {
    if (isMissing(row, headersField)) {
      return List.of();
    }
    MapData map = row.getMap(headersField);
    ArrayData keys = map.keyArray();
    ArrayData values = map.valueArray();
    List<Header> headers = new ArrayList<>(map.size());
    for (int i = 0; i < map.size(); i++) {
      if (keys.isNullAt(i)) {
        throw INVALID.error(
            "Cannot write a row to stream %s: a header's key is null. Give each header a key.",
            stream);
      }
      headers.add(
          new Header(
              keys.getString(i).toString(), values.isNullAt(i) ? null : values.getBinary(i)));
    }
    return headers;
  }

  private static int field(String name, int physicalCount, List<String> names) {
    return names.contains(name) ? physicalCount + names.indexOf(name) : ABSENT;
  }

  private static boolean isMissing(RowData row, int field) {
    return field == ABSENT || row.isNullAt(field);
  }
}
