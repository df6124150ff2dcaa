package dev.lakestream.spark.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.spark.internal.scan.Projection;
import dev.lakestream.spark.internal.type.ColumnPruning;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/**
 * Some of the columns that a reader declared for a stream's JSON values, and the stream columns.
 */
record DeclaredProjection(StreamSchema declared, List<Column> columns, boolean failOnBadRecords)
    implements Projection<RowBatch> {
  /** With every column. */
  static DeclaredProjection of(StructType schema, boolean failOnBadRecords) {
    StreamSchema declared = StreamSchema.create(SparkTypes.fromSpark("", schema).children());
    return new DeclaredProjection(declared, declared.tableColumns(), failOnBadRecords);
  }

  /** What {@code SELECT *} gives. */
  StructType visibleSchema() {
    return SparkTypes.toSpark(declared.userTableColumns());
  }

  @Override
  public StructType schema() {
    return SparkTypes.toSpark(columns);
  }

  @Override
  public DeclaredProjection prunedTo(StructType required) {
    return new DeclaredProjection(
        declared, ColumnPruning.prune(columns, required), failOnBadRecords);
  }

  @Override
  public StreamScanner<RowBatch> open(Storage storage, TrimPolicy policy, ScanListener metrics) {
    ScanListener listener =
        new ScanListener() {
          @Override
          public void onDeadLetter(LogRef log, long offset, String reason) {
            if (failOnBadRecords) {
              throw INVALID.error(
                  "The record at offset %d of %s does not fit the declared schema: %s. Correct the schema, or set option 'failOnBadRecords' to false to leave such records out.",
                  offset, log, reason);
            }
            metrics.onDeadLetter(log, offset, reason);
          }

          @Override
          public void onSkipped(LogRef log, long from, long until) {
            metrics.onSkipped(log, from, until);
          }

          @Override
          public void onPruned(long offsets) {
            metrics.onPruned(offsets);
          }

          @Override
          public void onFetched(long bytes) {
            metrics.onFetched(bytes);
          }
        };
    return StreamScanner.ofDeclaredRows(storage, declared, columns, policy, listener);
  }

  @Override
  public StructVector toRows(LogSlice slice, RowBatch batch) {
    return batch.rows();
  }

  @Override
  public LongVector offsets(RowBatch batch) {
    return batch.offsets();
  }

  /** What is stored knows nothing of the declared columns. */
  @Override
  public Optional<Column> filterColumn(List<String> path) {
    return ColumnPruning.find(
        List.of(StreamColumns.PARTITION, StreamColumns.OFFSET, StreamColumns.TIMESTAMP), path);
  }
}
