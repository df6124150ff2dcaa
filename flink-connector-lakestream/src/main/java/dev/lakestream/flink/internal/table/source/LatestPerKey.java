package dev.lakestream.flink.internal.table.source;

import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import java.io.IOException;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.SourceOutput;

/** Gives another reading only each key's last record, unless that is a tombstone. */
record LatestPerKey<B, T>(Reading<B, T> all) implements Reading<B, T> {
  @Override
  public Reading<B, T> forStream(StreamDescriptor stream) {
    return new LatestPerKey<>(all.forStream(stream));
  }

  @Override
  public StreamScanner<B> openScanner(
      Storage storage, TrimPolicy trimPolicy, ScanListener listener) {
    return all.openScanner(storage, trimPolicy, listener).latestPerKey();
  }

  @Override
  public LongVector offsets(B batch) {
    return all.offsets(batch);
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    all.open(context);
  }

  @Override
  public void emit(LogRef log, B batch, int row, SourceOutput<T> output) throws IOException {
    all.emit(log, batch, row, output);
  }

  @Override
  public TypeInformation<T> producedType() {
    return all.producedType();
  }
}
