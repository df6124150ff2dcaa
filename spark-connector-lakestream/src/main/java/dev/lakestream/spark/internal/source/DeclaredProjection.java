package dev.lakestream.spark.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.RowBatch;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.StreamScanner;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.spark.internal.scan.Projection;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/**
 * Some of the columns that a reader declared for a stream's JSON values, and the stream columns.
 */
record DeclaredProjection(StreamSchema declared, List<Column> columns, boolean failOnBadRecords)
    implements Projection<RowBatch> {

  static DeclaredProjection of(StructType schema, boolean failOnBadRecords) {
    StreamSchema declared = StreamSchema.create(SparkTypes.fromSpark("", schema).children());
    return new DeclaredProjection(declared, declared.userTableColumns(), failOnBadRecords);
  }

  DeclaredProjection select(List<String> names) {
    return new DeclaredProjection(
        declared, names.stream().map(declared::tableColumn).toList(), failOnBadRecords);
  }

  @Override
  public StructType schema() {
    return SparkTypes.toSpark(columns);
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
        };
    return StreamScanner.ofDeclaredRows(storage, declared, columns, policy, listener);
  }

  @Override
  public StructVector toRows(LogSlice slice, RowBatch batch) {
    return batch.rows();
  }
}
