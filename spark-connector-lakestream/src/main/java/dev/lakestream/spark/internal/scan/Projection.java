package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.StreamScanner;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.StructVector;
import java.io.Serializable;
import org.apache.spark.sql.types.StructType;

/** The columns that a scan returns, and how a task gets them from batches of type {@code B}. */
public interface Projection<B> extends Serializable {
  StructType schema();

  StreamScanner<B> open(Storage storage, TrimPolicy policy, ScanListener listener);

  /** One field for each of the schema's. */
  StructVector toRows(LogSlice slice, B batch);
}
