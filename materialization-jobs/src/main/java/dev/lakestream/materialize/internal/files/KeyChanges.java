package dev.lakestream.materialize.internal.files;

import dev.lakestream.internal.codec.base.Words;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.read.scan.KeyTable;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.materialize.internal.copy.FieldPath;
import dev.lakestream.materialize.internal.copy.TableLayout;
import dev.lakestream.materialize.internal.copy.VectorRows;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys that one commit changes, and which of its rows are not the last of theirs. */
final class KeyChanges {
  private final List<Column> columns;
  private final List<FieldPath> paths;
  private final KeyTable lastRows = new KeyTable();
  private final BitSet superseded = new BitSet();
  private final ByteBuilder key = new ByteBuilder(64);
  private int count;

  // Of the first key column, if it holds whole numbers or text.
  private long least = Long.MAX_VALUE;
  private long greatest = Long.MIN_VALUE;
  private byte @Nullable [] first;
  private byte @Nullable [] last;

  KeyChanges(TableLayout layout) {
    this.columns = layout.keyColumns();
    this.paths = layout.keyIds().stream().map(layout::path).toList();
  }

  /** Numbers the rows on from those before. */
  void add(VectorRows rows) {
    StructVector keys =
        StructVector.wrap(
            paths.stream().map(path -> path.in(rows.vectors())).toList(), rows.size());
    for (int row = 0; row < rows.size(); row++) {
      encode(keys, row, key);
      long earlier = lastRows.put(key.array(), 0, key.size(), count);
      if (earlier == KeyTable.ABSENT) {
        widenBounds(keys.field(0), row);
      } else {
        superseded.set((int) earlier);
      }
      if (rows.isDelete(row)) {
        superseded.set(count);
      }
      count++;
    }
  }

  /**
   * Whether the row with that number must not be in the table: a delete, or one with a successor.
   */
  boolean isSuperseded(int number) {
    return superseded.get(number);
  }

  long sizeInBytes() {
    return lastRows.sizeInBytes();
  }

  /**
   * The positions of a file's rows whose keys change. Safe from many threads, once all is added.
   */
  BitSet findIn(CopyFolder folder, TableFile file) {
    BitSet found = new BitSet();
    if (!ParquetFooters.mayMatch(
        ParquetFooters.read(folder.storage().objects(), file.object()), bounds())) {
      return found;
    }
    ByteBuilder stored = new ByteBuilder(64);
    try (ParquetVectorReader reader = folder.read(file, columns)) {
      int position = 0;
      for (StructVector keys = reader.next(); keys != null; keys = reader.next()) {
        for (int row = 0; row < keys.size(); row++, position++) {
          encode(keys, row, stored);
          if (lastRows.contains(stored.array(), 0, stored.size())) {
            found.set(position);
          }
        }
      }
    }
    return found;
  }

  private Filter bounds() {
    Column column = columns.get(0);
    if (column.type().kind() == ColumnType.Kind.DECIMAL || (first == null && least > greatest)) {
      return Filter.ALL;
    }
    return Filter.and(
        Filter.compare(column, Filter.Op.GE, first == null ? least : first),
        Filter.compare(column, Filter.Op.LE, last == null ? greatest : last));
  }

  private void widenBounds(ValueVector vector, int row) {
    if (vector instanceof LongVector longs) {
      least = Math.min(least, longs.get(row));
      greatest = Math.max(greatest, longs.get(row));
    } else if (vector instanceof BytesVector texts) {
      if (first == null || compare(texts, row, first) < 0) {
        first = texts.copy(row);
      }
      if (last == null || compare(texts, row, last) > 0) {
        last = texts.copy(row);
      }
    }
  }

  private static int compare(BytesVector texts, int row, byte[] other) {
    return Arrays.compareUnsigned(
        texts.data(),
        texts.start(row),
        texts.start(row) + texts.length(row),
        other,
        0,
        other.length);
  }

  private void encode(StructVector keys, int row, ByteBuilder out) {
    out.setSize(0);
    for (int part = 0; part < columns.size(); part++) {
      ValueVector vector = keys.field(part);
      if (vector instanceof LongVector longs) {
        putLong(longs.get(row), out);
      } else if (vector instanceof DoubleVector doubles) {
        putLong(Double.doubleToLongBits(doubles.get(row)), out);
      } else if (columns.get(part).type().kind() == ColumnType.Kind.DECIMAL) {
        // A file pads it to its full width.
        byte[] shortest = new BigInteger(((BytesVector) vector).copy(row)).toByteArray();
        out.write(shortest.length);
        out.write(shortest);
      } else {
        BytesVector texts = (BytesVector) vector;
        if (part < columns.size() - 1) {
          putLong(texts.length(row), out);
        }
        out.write(texts.data(), texts.start(row), texts.length(row));
      }
    }
  }

  private static void putLong(long value, ByteBuilder out) {
    Words.set(out.reserve(Long.BYTES), out.size(), value);
    out.setSize(out.size() + Long.BYTES);
  }
}
