package dev.lakestream.flink.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.flink.RecordDeserializer;
import dev.lakestream.internal.facade.BatchRecord;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import java.io.IOException;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;
import org.apache.flink.util.Collector;

/**
 * Gives each record, as it was written, to a deserializer. That runs on the task thread, because a
 * deserializer may reuse its objects.
 */
public record RecordReading<T>(RecordDeserializer<T> deserializer)
    implements Reading<RecordBatch, T> {

  @Override
  public StreamScanner<RecordBatch> openScanner(
      Storage storage, TrimPolicy trimPolicy, ScanListener listener) {
    return StreamScanner.ofRecords(storage, trimPolicy, listener);
  }

  @Override
  public LongVector offsets(RecordBatch batch) {
    return batch.offsets();
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    deserializer.open(context);
  }

  @Override
  public void emit(LogRef log, RecordBatch batch, int row, SourceOutput<T> output) {
    BatchRecord record = new BatchRecord(log, batch, row);
    try {
      deserializer.deserialize(record, new Stamping<>(output, record.timestampMillis()));
    } catch (ExceptionInChainedOperatorException e) {
      // An operator downstream failed, not the deserializer.
      throw e;
    } catch (IOException | RuntimeException e) {
      throw INVALID.error(
          e,
          "Cannot deserialize the record at %s. Correct the format or deserializer, or start after that offset.",
          record);
    }
  }

  @Override
  public TypeInformation<T> producedType() {
    return deserializer.getProducedType();
  }

  private record Stamping<T>(SourceOutput<T> output, long timestamp) implements Collector<T> {
    @Override
    public void collect(T element) {
      output.collect(element, timestamp);
    }

    @Override
    public void close() {}
  }
}
