package dev.lakestream.flink.internal.table.source;

import dev.lakestream.api.StreamRecord;
import dev.lakestream.flink.RecordDeserializer;
import dev.lakestream.internal.facade.BatchRecord;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.ValueVector;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Makes rows from a record's bytes with Flink's formats, as the Kafka connector does: one for each
 * pair of a row that the key gives and a row that the value gives.
 *
 * @param fields the produced row's, up to the metadata of the record itself
 * @param upsert whether a tombstone is a delete. Otherwise the format decides what it gives.
 */
record FormatDeserializer(
    @Nullable DeserializationSchema<RowData> keyFormat,
    DeserializationSchema<RowData> valueFormat,
    List<Field> fields,
    MetadataColumns metadata,
    boolean upsert,
    TypeInformation<RowData> producedType)
    implements RecordDeserializer<RowData> {
  private static final List<@Nullable RowData> NO_KEY = Collections.singletonList(null);

  /**
   * Where a produced field comes from. A column that is in both key and value is the value's.
   *
   * @param nested the steps from the column down to the field
   */
  record Field(
      RowData.@Nullable FieldGetter inKey,
      RowData.@Nullable FieldGetter inValue,
      List<RowData.FieldGetter> nested)
      implements Serializable {

    private @Nullable Object read(@Nullable RowData key, @Nullable RowData value) {
      Object found = null;
      if (value != null && inValue != null) {
        found = inValue.getFieldOrNull(value);
      } else if (key != null && inKey != null) {
        found = inKey.getFieldOrNull(key);
      }
      for (int i = 0; found != null && i < nested.size(); i++) {
        found = nested.get(i).getFieldOrNull((RowData) found);
      }
      return found;
    }
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    if (keyFormat != null) {
      keyFormat.open(context);
    }
    valueFormat.open(context);
  }

  @Override
  public void deserialize(StreamRecord record, Collector<RowData> out) throws IOException {
    List<? extends @Nullable RowData> keys =
        keyFormat == null ? NO_KEY : decode(keyFormat, record.key());
    byte[] bytes = record.value();
    if (bytes == null && upsert) {
      keys.forEach(key -> out.collect(produce(RowKind.DELETE, key, null, record)));
      return;
    }
    valueFormat.deserialize(
        bytes,
        new Collector<>() {
          @Override
          public void collect(RowData value) {
            RowKind kind = upsert ? RowKind.UPDATE_AFTER : value.getRowKind();
            keys.forEach(key -> out.collect(produce(kind, key, value, record)));
          }

          @Override
          public void close() {}
        });
  }

  private static List<RowData> decode(DeserializationSchema<RowData> format, byte @Nullable [] key)
      throws IOException {
    List<RowData> keys = new ArrayList<>(1);
    format.deserialize(key, new ListCollector<>(keys));
    return keys;
  }

  private RowData produce(
      RowKind kind, @Nullable RowData key, @Nullable RowData value, StreamRecord source) {
    GenericRowData produced = new GenericRowData(kind, fields.size());
    for (int i = 0; i < fields.size(); i++) {
      produced.setField(i, fields.get(i).read(key, value));
    }
    BatchRecord record = (BatchRecord) source;
    return metadata.append(
        produced,
        record.log(),
        record.batch().logAppendTime(),
        column -> vector(record.batch(), column),
        record.row());
  }

  private static ValueVector vector(RecordBatch batch, Column source) {
    if (source.equals(StreamColumns.OFFSET)) {
      return batch.offsets();
    } else if (source.equals(StreamColumns.TIMESTAMP)) {
      return batch.timestamps();
    }
    return source.equals(StreamColumns.KEY) ? batch.keys() : batch.headers();
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return producedType;
  }
}
