package dev.lakestream.flink.internal.table.source;

import dev.lakestream.api.StreamRecord;
import dev.lakestream.flink.RecordDeserializer;
import dev.lakestream.internal.facade.BatchRecord;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.ValueVector;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.util.Collector;

/** Makes rows from a record's bytes with one of Flink's formats. */
final class FormatDeserializer implements RecordDeserializer<RowData> {
  private static final long serialVersionUID = 1L;

  private final DeserializationSchema<RowData> format;
  private final int[] projection;
  private final List<ReadableMetadata> metadata;
  private final TypeInformation<RowData> producedType;

  FormatDeserializer(
      DeserializationSchema<RowData> format,
      int[] projection,
      List<ReadableMetadata> metadata,
      TypeInformation<RowData> producedType) {
    this.format = format;
    this.projection = projection;
    this.metadata = metadata;
    this.producedType = producedType;
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    format.open(context);
  }

  @Override
  public void deserialize(StreamRecord record, Collector<RowData> out) throws IOException {
    // The format decides what a tombstone gives, as in the Kafka connector.
    format.deserialize(
        record.value(),
        new Collector<>() {
          @Override
          public void collect(RowData decoded) {
            out.collect(produce(decoded, (BatchRecord) record));
          }

          @Override
          public void close() {}
        });
  }

  private RowData produce(RowData decoded, BatchRecord record) {
    RowData projected = ProjectedRowData.from(projection).replaceRow(decoded);
    return metadata.isEmpty()
        ? projected
        : ReadableMetadata.append(
            projected,
            metadata,
            record.log(),
            record.batch().logAppendTime(),
            source -> vector(record.batch(), source),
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
