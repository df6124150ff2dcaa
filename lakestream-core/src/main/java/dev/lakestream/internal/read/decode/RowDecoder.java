package dev.lakestream.internal.read.decode;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.ValueSchemas;
import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.codec.base.Needs;
import dev.lakestream.internal.codec.base.Spelling;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.Reshaping;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Turns records into rows of the stream's table. Each is decoded under its own schema version, and
 * then given the wanted columns by field id. Compaction and reads of the WAL both use it, which is
 * why compaction never changes what a read returns. For one thread.
 */
public final class RowDecoder {
  private final ValueSchemas schemas;
  private final List<Column> wanted;
  private final Set<Integer> wantedIds;
  private final boolean keepsRaw;
  private final ByteBuilder encoded = new ByteBuilder(1024);

  /** Is given each record that does not fit the columns. */
  public interface Rejects {
    void accept(RecordBatch records, int row, String reason);
  }

  /** The rows of one batch that have one version. */
  private record Part(
      int version, List<Column> columns, RowCodec codec, Needs needs, StructVector rows) {}

  /** A batch's good records, and for each its part, its row there and whether it is kept raw. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Decoded(
      RecordBatch records, List<Part> parts, int[] partOf, int[] rowOf, BitSet raw) {
    Part part(int row) {
      return parts.get(partOf[row]);
    }
  }

  /** {@code wanted} is as for {@code StreamScanner#ofRows}, or the columns of a compacted file. */
  public RowDecoder(ValueSchemas schemas, StreamOptions.Replay replay, List<Column> wanted) {
    this.schemas = schemas;
    this.wanted = wanted;
    this.wantedIds = wanted.stream().map(Column::id).collect(Collectors.toSet());
    this.keepsRaw = replay == StreamOptions.Replay.EXACT && wanted.contains(StreamColumns.RAW);
  }

  /** The error for a stream whose bad records are set to fail. */
  public static LakestreamException rejected(LogRef log, long offset, String reason) {
    return LakestreamException.Kind.INVALID.error(
        "The record at offset %d of %s does not fit the stream's columns: %s. Set the stream's option 'bad-records' to 'dead-letter' to go on without it.",
        offset, log, reason);
  }

  /**
   * Checks every column, wanted or not: a record is bad, or good, for all readers alike.
   *
   * @param written the schema version that the records' writer knew
   * @throws ArithmeticException as {@link Reshaping} does
   */
  public RowBatch decode(int partition, int written, RecordBatch records, Rejects rejects) {
    Decoded decoded = decodeValues(partition, written, records, rejects);
    RecordBatch good = decoded.records();
    List<ValueVector> columns =
        wanted.stream().map(column -> column(column, partition, decoded)).toList();
    return new RowBatch(
        good.offsets(), StructVector.wrap(columns, good.size()), records.logAppendTime());
  }

  private Decoded decodeValues(int partition, int written, RecordBatch records, Rejects rejects) {
    BytesVector values = records.values();
    List<Part> parts = new ArrayList<>();
    int[] good = new int[records.size()];
    int[] partOf = new int[good.length];
    int[] rowOf = new int[good.length];
    BitSet raw = new BitSet();
    int count = 0;
    for (int row = 0; row < good.length; row++) {
      try {
        boolean tombstone = values.isNull(row);
        partOf[count] =
            partFor(
                tombstone
                    ? written
                    : schemas.versionOf(
                        written, partition, records.offsets().get(row), values, row),
                parts,
                good.length);
        Part part = parts.get(partOf[count]);
        rowOf[count] = part.rows().size();
        if (tombstone) {
          part.rows().appendNull();
        } else {
          Spelling spelling =
              part.codec()
                  .decode(
                      values.data(),
                      values.start(row),
                      values.length(row),
                      part.rows(),
                      part.needs());
          if (keepsRaw && !isExact(spelling, part, values, row)) {
            raw.set(count);
          }
        }
        good[count++] = row;
      } catch (BadRecordException e) {
        rejects.accept(records, row, requireNonNull(e.getMessage()));
      }
    }
    return new Decoded(
        count == good.length ? records : records.select(Arrays.copyOf(good, count)),
        parts,
        partOf,
        rowOf,
        raw);
  }

  private int partFor(int version, List<Part> parts, int capacity) {
    for (int i = 0; i < parts.size(); i++) {
      if (parts.get(i).version() == version) {
        return i;
      }
    }
    List<Column> columns = schemas.columns(version);
    parts.add(
        new Part(
            version,
            columns,
            schemas.codec(version),
            needsOf(columns),
            StructVector.of(columns, parts.isEmpty() ? capacity : 0)));
    return parts.size() - 1;
  }

  private Needs needsOf(List<Column> columns) {
    if (keepsRaw) {
      return Needs.VALUES_AND_SPELLING;
    }
    BitSet unread = new BitSet();
    for (int i = 0; i < columns.size(); i++) {
      unread.set(i, !wantedIds.contains(columns.get(i).id()));
    }
    return new Needs(unread, false);
  }

  private ValueVector column(Column column, int partition, Decoded decoded) {
    RecordBatch records = decoded.records();
    if (column.equals(StreamColumns.PARTITION)) {
      return LongVector.repeating(partition, records.size());
    } else if (column.equals(StreamColumns.OFFSET)) {
      return records.offsets();
    } else if (column.equals(StreamColumns.TIMESTAMP)) {
      return records.timestamps();
    } else if (column.equals(StreamColumns.KEY)) {
      return records.keys();
    } else if (column.id() == StreamColumns.HEADERS.id()) {
      return Reshaping.values(records.headers(), StreamColumns.HEADERS.type(), column);
    } else if (column.equals(StreamColumns.TOMBSTONE)) {
      return tombstones(records.values());
    } else if (column.equals(StreamColumns.RAW)) {
      return inexactValues(decoded);
    } else if (column.equals(StreamColumns.SCHEMA_VERSION)) {
      LongVector versions = new LongVector(records.size());
      IntStream.range(0, records.size())
          .forEach(row -> versions.append(decoded.part(row).version()));
      return versions;
    }
    return userColumn(column, decoded);
  }

  private static ValueVector userColumn(Column column, Decoded decoded) {
    List<ValueVector> parts =
        decoded.parts().stream()
            .map(part -> Reshaping.field(part.rows(), part.columns(), column))
            .toList();
    if (parts.size() == 1) {
      return parts.get(0);
    }
    ValueVector merged = ValueVector.of(column.type(), decoded.records().size());
    for (int row = 0; row < decoded.records().size(); row++) {
      merged.appendFrom(parts.get(decoded.partOf()[row]), decoded.rowOf()[row]);
    }
    return merged;
  }

  static LongVector tombstones(BytesVector values) {
    LongVector tombstones = new LongVector(values.size());
    for (int row = 0; row < values.size(); row++) {
      tombstones.append(values.isNull(row) ? 1 : 0);
    }
    return tombstones;
  }

  private static BytesVector inexactValues(Decoded decoded) {
    BytesVector values = decoded.records().values();
    BytesVector raw = BytesVector.over(values.data(), values.size());
    for (int row = 0; row < values.size(); row++) {
      if (!decoded.raw().get(row)) {
        raw.appendNull();
      } else {
        raw.appendSlice(values.start(row), values.length(row));
      }
    }
    return raw;
  }

  /** Whether encoding the part's last row gives the value that it was decoded from. */
  private boolean isExact(Spelling spelling, Part part, BytesVector values, int row) {
    if (spelling != Spelling.UNKNOWN) {
      return spelling == Spelling.SAME;
    }
    encoded.setSize(0);
    try {
      part.codec().encode(part.rows(), part.rows().size() - 1, encoded);
    } catch (BadRecordException e) {
      // The row is good, and is in its vector already. Only its own bytes can replay it.
      return false;
    }
    int start = values.start(row);
    return Arrays.equals(
        encoded.array(), 0, encoded.size(), values.data(), start, start + values.length(row));
  }
}
