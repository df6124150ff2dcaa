package dev.lakestream.simulation.model;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A record or a row as a reader got it.
 *
 * @param content a record's value, or a row's first column
 */
public record Seen(long offset, long id, String content) {
  public static List<Seen> of(RecordBatch batch) {
    return IntStream.range(0, batch.size())
        .mapToObj(
            row ->
                new Seen(
                    batch.offsets().get(row),
                    Long.parseLong(batch.keys().string(row)),
                    batch.values().isNull(row) ? null : batch.values().string(row)))
        .toList();
  }

  /** The rows have an offset, a key and perhaps a number. */
  public static List<Seen> of(StructVector rows) {
    return IntStream.range(0, rows.size())
        .mapToObj(
            row ->
                new Seen(
                    ((LongVector) rows.field(0)).get(row),
                    Long.parseLong(((BytesVector) rows.field(1)).string(row)),
                    rows.fieldCount() == 2 || rows.field(2).isNull(row)
                        ? null
                        : Long.toString(((LongVector) rows.field(2)).get(row))))
        .toList();
  }

  /** The columns to read for {@link #of(StructVector)}. */
  public static List<Column> columns(StreamDescriptor stream) {
    return List.of(StreamColumns.OFFSET, StreamColumns.KEY, stream.schema().columns().get(0));
  }
}
