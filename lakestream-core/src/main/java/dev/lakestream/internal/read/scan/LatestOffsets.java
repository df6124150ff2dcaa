package dev.lakestream.internal.read.scan;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.codec.KeyCodec;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The offset of each key's last record in a slice, unless that is a tombstone. Finding them takes a
 * pass over the slice, and memory for its distinct keys; the result keeps eight bytes for each.
 */
final class LatestOffsets {
  private static final long DELETED = -1;

  private final long[] ascending;

  private LatestOffsets(long[] ascending) {
    this.ascending = ascending;
  }

  /** Closes the scanner, whose rows are of {@link KeySource#COLUMNS}. */
  static LatestOffsets find(StreamScanner<RowBatch> scanner, LogSlice slice) {
    KeyCodec codec = slice.stream().primaryKey().isEmpty() ? null : slice.stream().keyCodec();
    KeyTable latest = new KeyTable();
    try (scanner) {
      // Not filtered: a record that does not match still replaces the one before it.
      scanner.add("", slice.where(Filter.ALL));
      for (Fetched<RowBatch> step = scanner.take(); step != null; step = scanner.take()) {
        RowBatch batch = step.batch();
        if (batch != null) {
          putAll(slice, batch, codec, latest);
        }
      }
    }
    return new LatestOffsets(
        latest.values().filter(offset -> offset != DELETED).sorted().toArray());
  }

  private static void putAll(
      LogSlice slice, RowBatch batch, @Nullable KeyCodec codec, KeyTable latest) {
    BytesVector keys = (BytesVector) batch.rows().field(0);
    LongVector tombstones = (LongVector) batch.rows().field(1);
    for (int row = 0; row < batch.size(); row++) {
      long offset = batch.offsets().get(row);
      if (keys.isNull(row)) {
        throw INVALID.error(
            "Cannot read the latest row of each key: the record at offset %d of %s has no key. Read the stream as a table without a primary key.",
            offset, slice.log());
      }
      long value = tombstones.get(row) == 0 ? offset : DELETED;
      if (codec == null) {
        latest.put(keys.data(), keys.start(row), keys.length(row), value);
      } else {
        ByteBuilder key = codec.respell(keys.data(), keys.start(row), keys.length(row));
        latest.put(key.array(), 0, key.size(), value);
      }
    }
  }

  /** Which of these offsets are among them. */
  int[] rowsIn(LongVector offsets) {
    return IntStream.range(0, offsets.size())
        .filter(row -> Arrays.binarySearch(ascending, offsets.get(row)) >= 0)
        .toArray();
  }
}
