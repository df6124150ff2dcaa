package dev.lakestream.flink.internal.table.source;

import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.RowBatch;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.StreamScanner;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;

/** Reads rows through the stream's own schema. Parquet decodes only the columns asked for. */
final class TypedReading implements Reading<RowBatch, RowData> {
  private static final long serialVersionUID = 1L;

  private final List<Column> columns;
  private final List<ReadableMetadata> metadata;
  private final boolean tombstonesAreRows;
  private final TypeInformation<RowData> producedType;

  /** The columns, then the tombstone flag, the timestamp and the sources of other metadata. */
  private final List<Column> scanned;

  TypedReading(
      StreamDescriptor stream,
      List<Column> columns,
      List<ReadableMetadata> metadata,
      TypeInformation<RowData> producedType) {
    this.columns = columns;
    this.metadata = metadata;
    // As with Flink's raw format, a raw stream's NULL is a tombstone in both directions.
    this.tombstonesAreRows =
        stream.option(StreamOptions.FORMAT) == Format.RAW
            && stream.schema().columns().get(0).nullable();
    this.producedType = producedType;
    Set<Column> all = new LinkedHashSet<>(columns);
    all.add(StreamColumns.TOMBSTONE);
    all.add(StreamColumns.TIMESTAMP);
    metadata.forEach(wanted -> all.add(wanted.source));
    this.scanned = List.copyOf(all);
  }

  @Override
  public StreamScanner<RowBatch> openScanner(
      Storage storage, TrimPolicy trimPolicy, ScanListener listener) {
    return StreamScanner.ofRows(storage, scanned, trimPolicy, listener);
  }

  @Override
  public LongVector offsets(RowBatch batch) {
    return batch.offsets();
  }

  @Override
  public void emit(LogRef log, RowBatch batch, int row, SourceOutput<RowData> output) {
    StructVector vectors = batch.rows();
    LongVector tombstones = (LongVector) vectors.field(columns.size());
    LongVector timestamps = (LongVector) vectors.field(columns.size() + 1);
    if (tombstones.get(row) != 0 && !tombstonesAreRows) {
      return;
    }
    RowData result = new VectorRow(columns, vectors, row);
    if (!metadata.isEmpty()) {
      result =
          ReadableMetadata.append(
              result,
              metadata,
              log,
              batch.logAppendTime(),
              source -> vectors.field(scanned.lastIndexOf(source)),
              row);
    }
    output.collect(result, timestamps.get(row) / 1000);
  }

  @Override
  public TypeInformation<RowData> producedType() {
    return producedType;
  }
}
