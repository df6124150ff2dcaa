package dev.lakestream.flink.internal.table.sink;

import static dev.lakestream.internal.write.RecordWriter.ANY_PARTITION;

import dev.lakestream.flink.internal.sink.RecordEncoder;
import dev.lakestream.flink.internal.table.TableBinding;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.write.RowEncoder;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema.InitializationContext;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Takes the bytes of Flink's formats as key and value. A null value is a tombstone. */
record FormatEncoders(@Nullable Part key, Part value, boolean upsert, WritableMetadata metadata)
    implements RecordEncoder.Factory<RowData> {

  /** A format, and the columns that it is given. */
  record Part(SerializationSchema<RowData> format, List<RowData.FieldGetter> fields)
      implements Serializable {
    static Part of(TableBinding.Part part, DynamicTableSink.Context context) {
      List<LogicalType> types = part.rowType().getLogicalType().getChildren();
      return new Part(
          part.encoding().get().createRuntimeEncoder(context, part.rowType()),
          IntStream.range(0, types.size())
              .mapToObj(i -> RowData.createFieldGetter(types.get(i), part.positions().get(i)))
              .toList());
    }

    // A view would share the row's kind, which other operators may still read.
    byte @Nullable [] serialize(RowData row, RowKind kind) {
      GenericRowData part = new GenericRowData(kind, fields.size());
      for (int i = 0; i < fields.size(); i++) {
        part.setField(i, fields.get(i).getFieldOrNull(row));
      }
      return format.serialize(part);
    }
  }

  @Override
  public void open(InitializationContext context) throws Exception {
    if (key != null) {
      key.format().open(context);
    }
    value.format().open(context);
  }

  @Override
  public RecordEncoder<RowData> forStream(StreamDescriptor stream) {
    RowEncoder streamKeys = new RowEncoder(stream);
    return (row, eventTime, writer) -> {
      byte[] valueBytes = valueOf(row);
      byte[] keyBytes = key != null ? key.serialize(row, RowKind.INSERT) : metadata.key(row);
      RecordEncoder.append(
          writer,
          ANY_PARTITION,
          metadata.timestampOrNow(row),
          keyBytes == null && key == null ? streamKeys.keyOf(valueBytes) : keyBytes,
          valueBytes,
          metadata.headers(row));
    };
  }

  private byte @Nullable [] valueOf(RowData row) {
    if (!upsert) {
      return value.serialize(row, row.getRowKind());
    }
    return Upserts.deletes(row) ? null : value.serialize(row, RowKind.INSERT);
  }
}
