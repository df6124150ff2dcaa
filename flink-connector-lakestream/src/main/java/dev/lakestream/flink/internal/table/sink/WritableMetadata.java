package dev.lakestream.flink.internal.table.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.Header;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.flink.StreamSelector;
import dev.lakestream.flink.internal.sink.SinkStreams;
import dev.lakestream.flink.internal.table.TableBinding;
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

/**
 * Reads a record's stream, timestamp, headers and key from the fields after a row's physical ones.
 */
final class WritableMetadata implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String TOPIC = "topic";
  private static final String TIMESTAMP = "timestamp";
  private static final String HEADERS = "headers";
  private static final String HEADER_LIST = "header-list";
  private static final String KEY = "key";
  private static final int ABSENT = -1;

  private final SinkStreams streams;
  private final int topicField;
  private final int timestampField;
  private final int headersField;
  private final int headerListField;
  private final int keyField;

  WritableMetadata(SinkStreams streams, int physicalCount, List<String> names) {
    this.streams = streams;
    this.topicField = field(TOPIC, physicalCount, names);
    this.timestampField = field(TIMESTAMP, physicalCount, names);
    this.headersField = field(HEADERS, physicalCount, names);
    this.headerListField = field(HEADER_LIST, physicalCount, names);
    this.keyField = field(KEY, physicalCount, names);
    if (headersField != ABSENT && headerListField != ABSENT) {
      throw INVALID.error(
          "Cannot write to %s from both 'headers' and 'header-list'. Declare one of those columns VIRTUAL.",
          streams);
    }
    if (topicField == ABSENT && streams.named().size() != 1) {
      throw INVALID.error(
          "Cannot write to %s without knowing each row's stream. Declare the column (topic STRING METADATA), not VIRTUAL, and fill it in.",
          streams);
    }
  }

  /** The key is writable only where no columns make it. */
  static Map<String, DataType> of(TableBinding.View view) {
    Map<String, DataType> types = new LinkedHashMap<>();
    types.put(TOPIC, DataTypes.STRING());
    types.put(TIMESTAMP, DataTypes.TIMESTAMP_LTZ(3));
    types.put(HEADERS, DataTypes.MAP(DataTypes.STRING(), DataTypes.BYTES()));
    types.put(
        HEADER_LIST,
        DataTypes.ARRAY(
            DataTypes.ROW(
                DataTypes.FIELD("key", DataTypes.STRING()),
                DataTypes.FIELD("value", DataTypes.BYTES()))));
    if (view instanceof TableBinding.Formatted formatted && formatted.key() == null) {
      types.put(KEY, DataTypes.BYTES());
    }
    return types;
  }

  /** A row may leave out the stream of a table that has only one. */
  StreamSelector<RowData> selector() {
    String only = streams.named().size() == 1 ? streams.named().get(0).toString() : null;
    return row -> {
      if (!isMissing(row, topicField)) {
        return row.getString(topicField).toString();
      }
      if (only == null) {
        throw INVALID.error(
            "Cannot write a row to %s: its topic is null. Give each row one.", streams);
      }
      return only;
    };
  }

  long timestampOrNow(RowData row) {
    return isMissing(row, timestampField)
        ? System.currentTimeMillis()
        : row.getTimestamp(timestampField, 3).getMillisecond();
  }

  byte @Nullable [] key(RowData row) {
    return isMissing(row, keyField) ? null : row.getBinary(keyField);
  }

  List<Header> headers(RowData row) {
    if (!isMissing(row, headersField)) {
      return ofMap(row.getMap(headersField));
    }
    return isMissing(row, headerListField) ? List.of() : ofList(row.getArray(headerListField));
  }

  @SuppressWarnings("NullAway") // javac 17 hides that a compiled Header takes a null value
  private List<Header> ofMap(MapData map) {
    ArrayData keys = map.keyArray();
    ArrayData values = map.valueArray();
    List<Header> headers = new ArrayList<>(map.size());
    for (int i = 0; i < map.size(); i++) {
      if (keys.isNullAt(i)) {
        throw keylessHeader();
      }
      headers.add(
          new Header(
              keys.getString(i).toString(), values.isNullAt(i) ? null : values.getBinary(i)));
    }
    return headers;
  }

  @SuppressWarnings("NullAway") // as above
  private List<Header> ofList(ArrayData list) {
    List<Header> headers = new ArrayList<>(list.size());
    for (int i = 0; i < list.size(); i++) {
      RowData header = list.isNullAt(i) ? null : list.getRow(i, 2);
      if (header == null || header.isNullAt(0)) {
        throw keylessHeader();
      }
      headers.add(
          new Header(
              header.getString(0).toString(), header.isNullAt(1) ? null : header.getBinary(1)));
    }
    return headers;
  }

  private LakestreamException keylessHeader() {
    return INVALID.error(
        "Cannot write a row to %s: a header's key is null. Give each header a key.", streams);
  }

  private static int field(String name, int physicalCount, List<String> names) {
    return names.contains(name) ? physicalCount + names.indexOf(name) : ABSENT;
  }

  private static boolean isMissing(RowData row, int field) {
    return field == ABSENT || row.isNullAt(field);
  }
}
