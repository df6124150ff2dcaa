package dev.lakestream.flink.internal.table.source;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.ValueVector;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.jspecify.annotations.Nullable;

/**
 * The metadata that a query reads.
 *
 * @param bareTopics whether {@code topic} leaves out the default namespace, and so equals the name
 *     that the stream had as a Kafka topic
 */
record MetadataColumns(List<ReadableMetadata> wanted, boolean bareTopics) implements Serializable {
  private static final ColumnType HEADER_MAP =
      ColumnType.map(ColumnType.STRING, ColumnType.BYTES, true);
  private static final StringData CREATE_TIME = StringData.fromString("CreateTime");
  private static final StringData LOG_APPEND_TIME = StringData.fromString("LogAppendTime");

  /** The row, followed by the record's metadata. {@code vectors} finds each one's source. */
  RowData append(
      RowData physical,
      LogRef log,
      boolean logAppendTime,
      Function<Column, ValueVector> vectors,
      int row) {
    if (wanted.isEmpty()) {
      return physical;
    }
    GenericRowData values = new GenericRowData(wanted.size());
    for (int i = 0; i < wanted.size(); i++) {
      ReadableMetadata metadata = wanted.get(i);
      values.setField(i, read(metadata, log, logAppendTime, vectors.apply(metadata.source), row));
    }
    return new JoinedRowData(physical.getRowKind(), physical, values);
  }

  private @Nullable Object read(
      ReadableMetadata metadata, LogRef log, boolean logAppendTime, ValueVector vector, int row) {
    return switch (metadata) {
      case TOPIC -> StringData.fromString(topic(log.stream()));
      case PARTITION -> log.partition();
      case LEADER_EPOCH -> null;
      case TIMESTAMP_TYPE -> logAppendTime ? LOG_APPEND_TIME : CREATE_TIME;
      case HEADERS -> VectorValues.map(HEADER_MAP, (ListVector) vector, row);
      case HEADER_LIST -> VectorValues.array(metadata.source.type(), (ListVector) vector, row);
      case OFFSET, TIMESTAMP, KEY -> VectorValues.value(metadata.source.type(), vector, row);
    };
  }

  private String topic(StreamId stream) {
    // A bare name with a dot would name another stream.
    boolean bare =
        bareTopics
            && stream.namespace().equals(StreamId.DEFAULT_NAMESPACE)
            && !stream.name().contains(".");
    return bare ? stream.name() : stream.toString();
  }
}
