package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.plan.RowCounts;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** The columns that a scan returns, and how a task gets them from batches of type {@code B}. */
public interface Projection<B> extends Serializable {
  /** Counts what it can of some slices from their index. */
  interface Counter {
    RowCounts.Count count(Storage storage, List<LogSlice> slices);
  }

  StructType schema();

  /** These columns, in this order. One may keep nested fields that were not asked for. */
  Projection<B> prunedTo(StructType required);

  StreamScanner<B> open(Storage storage, TrimPolicy policy, ScanListener listener);

  /** One field for each of the schema's. */
  StructVector toRows(LogSlice slice, B batch);

  LongVector offsets(B batch);

  /** The stored column by which a filter on this column or nested field can prune. */
  Optional<Column> filterColumn(List<String> path);

  /** Whether this column holds the name of the record's stream. */
  default boolean isStreamName(List<String> path) {
    return false;
  }

  /** Empty if only reading can tell how many rows there are. */
  default Optional<Counter> counter() {
    return Optional.empty();
  }

  /** Whether a row depends on later records of its partition, which then cannot be cut. */
  default boolean needsWholePartitions() {
    return false;
  }

  /** The same columns, as a streaming read gives them. */
  default Projection<B> forStreaming() {
    return this;
  }
}
