package dev.lakestream.flink.internal.table.source;

import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.source.RecordReading;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.MixedBatch;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;

/**
 * Gives the rows of Flink's json format at the speed of a typed read. The format itself gets only
 * the records that do not fit their stream's columns: it may round them into rows, or fail.
 */
record JsonReading(TypedReading typed, RecordReading<RowData> format)
    implements Reading<MixedBatch, RowData> {

  @Override
  public JsonReading forStream(StreamDescriptor stream) {
    return new JsonReading(typed.forStream(stream), format);
  }

  @Override
  public StreamScanner<MixedBatch> openScanner(
      Storage storage, TrimPolicy trimPolicy, ScanListener listener) {
    return StreamScanner.ofRowsAndMisfits(storage, typed.scanned(), trimPolicy, listener);
  }

  @Override
  public LongVector offsets(MixedBatch batch) {
    return batch.offsets();
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    format.open(context);
  }

  @Override
  public void emit(LogRef log, MixedBatch batch, int entry, SourceOutput<RowData> output) {
    if (batch.isRow(entry)) {
      typed.emit(log, batch.rows(), batch.position(entry), output);
    } else {
      format.emit(log, batch.misfits(), batch.position(entry), output);
    }
  }

  @Override
  public TypeInformation<RowData> producedType() {
    return typed.producedType();
  }
}
