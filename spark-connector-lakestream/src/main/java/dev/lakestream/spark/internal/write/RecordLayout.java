package dev.lakestream.spark.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.RowEncoder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Rows with the columns of Spark's Kafka sink, and a timestamp. Other columns are ignored. */
final class RecordLayout implements RowLayout {
  private static final long serialVersionUID = 1L;
  private static final int ABSENT = -1;
  private static final DataType HEADERS =
      DataTypes.createArrayType(
          new StructType().add("key", DataTypes.StringType).add("value", DataTypes.BinaryType));

  private final @Nullable StreamDescriptor stream;
  private final Field topic;
  private final Field key;
  private final Field value;
  private final Field headers;
  private final Field partition;
  private final Field timestamp;

  private record Field(int ordinal, boolean isText) implements Serializable {
    boolean isNull(InternalRow row) {
      return ordinal == ABSENT || row.isNullAt(ordinal);
    }

    byte @Nullable [] bytes(InternalRow row) {
      if (isNull(row)) {
        return null;
      }
      return isText ? row.getUTF8String(ordinal).getBytes() : row.getBinary(ordinal);
    }
  }

  private record Target(StreamDescriptor stream, RecordWriter writer, RowEncoder encoder) {
    static Target open(TaskWriter task, StreamDescriptor stream) {
      return new Target(stream, task.open(stream), new RowEncoder(stream));
    }
  }

  /** Fails if a column is missing or of the wrong type. */
  RecordLayout(@Nullable StreamDescriptor stream, StructType query) {
    this.stream = stream;
    topic = stream == null ? find(query, "topic", DataTypes.StringType) : new Field(ABSENT, true);
    key = find(query, "key", DataTypes.StringType, DataTypes.BinaryType);
    value = find(query, "value", DataTypes.StringType, DataTypes.BinaryType);
    headers = find(query, "headers", HEADERS);
    partition = find(query, "partition", DataTypes.IntegerType);
    timestamp = find(query, "timestamp", DataTypes.TimestampType);
    if (value.ordinal() == ABSENT) {
      throw INVALID.error(
          "Cannot write records without a column 'value'; the query has: %s. Add one, as with to_json(struct(*)), or write the rows to the stream's table in a lakestream catalog.",
          String.join(", ", query.fieldNames()));
    }
    if (stream == null && topic.ordinal() == ABSENT) {
      throw INVALID.error(
          "Cannot tell which stream to write to. Set option 'topic', or add a column 'topic'.");
    }
  }

  @Override
  public @Nullable StreamDescriptor stream() {
    return stream;
  }

  @Override
  public Consumer<InternalRow> open(TaskWriter task) {
    if (stream != null) {
      Target target = Target.open(task, stream);
      return row -> write(row, target, task);
    }
    Map<UTF8String, Target> byName = new HashMap<>();
    // A stream in the default namespace has two names, and its records must keep one order.
    Map<StreamId, Target> byId = new HashMap<>();
    return row -> {
      if (topic.isNull(row)) {
        throw INVALID.error(
            "Cannot write a record whose column 'topic' is null. Fill it in, or set option 'topic'.");
      }
      UTF8String name = row.getUTF8String(topic.ordinal());
      Target target = byName.get(name);
      if (target == null) {
        target =
            byId.computeIfAbsent(
                StreamId.parse(name.toString()), id -> Target.open(task, task.load(id)));
        byName.put(name.copy(), target);
      }
      write(row, target, task);
    };
  }

  private void write(InternalRow row, Target target, TaskWriter task) {
    byte[] valueBytes = value.bytes(row);
    byte[] keyBytes = key.isNull(row) ? target.encoder().keyOf(valueBytes) : key.bytes(row);
    target
        .writer()
        .append(
            partition.isNull(row)
                ? RecordWriter.ANY_PARTITION
                // Looked up, so that -1 is refused like any other that the stream lacks.
                : target.stream().log(row.getInt(partition.ordinal())).partition(),
            timestamp.isNull(row)
                ? task.now()
                : Math.floorDiv(row.getLong(timestamp.ordinal()), 1000),
            keyBytes,
            keyBytes == null ? 0 : keyBytes.length,
            valueBytes,
            valueBytes == null ? 0 : valueBytes.length,
            headers.isNull(row) ? List.of() : toHeaders(row.getArray(headers.ordinal()), target));
  }

  @SuppressWarnings("NullAway") // It misses that a header's value may be null.
  private static List<Header> toHeaders(ArrayData array, Target target) {
    List<Header> headers = new ArrayList<>(array.numElements());
    for (int i = 0; i < array.numElements(); i++) {
      InternalRow header = array.isNullAt(i) ? null : array.getStruct(i, 2);
      if (header == null || header.isNullAt(0) || !header.getUTF8String(0).isValid()) {
        throw INVALID.error(
            "Cannot write a record to stream %s: a header's key is null or is not UTF-8. Correct column 'headers'.",
            target.stream().id());
      }
      headers.add(
          new Header(
              header.getUTF8String(0).toString(), header.isNullAt(1) ? null : header.getBinary(1)));
    }
    return headers;
  }

  private static Field find(StructType query, String name, DataType... allowed) {
    List<String> names = List.of(query.fieldNames());
    int ordinal = names.indexOf(name);
    if (ordinal == ABSENT) {
      return new Field(ABSENT, false);
    }
    if (ordinal != names.lastIndexOf(name)) {
      throw INVALID.error("Cannot write records with two columns '%s'. Drop one.", name);
    }
    DataType type = query.apply(ordinal).dataType();
    boolean isText = type instanceof StringType;
    DataType plain = isText ? DataTypes.StringType : type;
    if (Arrays.stream(allowed).noneMatch(one -> DataType.equalsIgnoreNullability(one, plain))) {
      throw INVALID.error(
          "Cannot write records whose column '%s' has type %s. Cast it to %s, or drop it.",
          name,
          type.sql(),
          Arrays.stream(allowed).map(DataType::sql).collect(Collectors.joining(" or ")));
    }
    return new Field(ordinal, isText);
  }
}
