package dev.lakestream.testing;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.ArrayList;
import java.util.List;

/** Records as plain values, which assertions can compare. */
public final class PlainRecords {
  private PlainRecords() {}

  public static List<Object> of(RecordBatch batch) {
    List<ValueVector> parts =
        List.of(batch.offsets(), batch.timestamps(), batch.keys(), batch.values(), batch.headers());
    return Vectors.toJava(StructVector.wrap(parts, batch.size()));
  }

  /** The offsets [from, until) of a stream's first partition. */
  public static List<Object> read(Storage storage, StreamDescriptor stream, long from, long until) {
    List<Object> records = new ArrayList<>();
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofRecords(storage, TrimPolicy.FAIL, ScanListener.NONE)) {
      scanner.add("", new LogSlice(stream, 0, from, until));
      for (Fetched<RecordBatch> step = scanner.take(); step != null; step = scanner.take()) {
        if (step.batch() != null) {
          records.addAll(of(step.batch()));
        }
      }
    }
    return records;
  }
}
