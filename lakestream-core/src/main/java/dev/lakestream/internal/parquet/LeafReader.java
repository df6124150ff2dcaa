package dev.lakestream.internal.parquet;

import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.ValueVector;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/** A position in one Parquet column, from which values go to vectors a run at a time. */
@SuppressWarnings("NullAway.Init") // Set by open, before any other call.
final class LeafReader {
  private static final int MOST_SKIPPED_AT_ONCE = 4096;

  private final ColumnDescriptor descriptor;
  private final ColumnType type;
  private final int defined;

  private ChunkPages pages;
  private @Nullable ValueVector dictionary;
  private ChunkPages.Page page;
  private ValueDecoder values;
  private int leftInPage;

  /** Fills vectors of that type. */
  LeafReader(ColumnDescriptor descriptor, ColumnType type) {
    this.descriptor = descriptor;
    this.type = type;
    this.defined = descriptor.getMaxDefinitionLevel();
  }

  /** For a column of which only the levels are wanted. */
  static LeafReader ofLevels(ColumnDescriptor descriptor) {
    return new LeafReader(
        descriptor,
        switch (descriptor.getPrimitiveType().getPrimitiveTypeName()) {
          case BOOLEAN, INT32, INT64 -> ColumnType.BIGINT;
          case FLOAT, DOUBLE -> ColumnType.of(ColumnType.Kind.DOUBLE);
          default -> ColumnType.BYTES;
        });
  }

  ColumnDescriptor descriptor() {
    return descriptor;
  }

  /** Moves to a row of a row group, which must have that row. */
  void open(RowGroupBytes rowGroup, long firstRow) {
    pages = rowGroup.pages(descriptor);
    dictionary = null;
    if (descriptor.getMaxRepetitionLevel() == 0) {
      long entries = pages.entriesLeft();
      turnPage(firstRow);
      long pageStart = entries - pages.entriesLeft() - leftInPage;
      skipEntries((int) (firstRow - pageStart));
    } else {
      turnPage(0);
      for (long row = 0; row < firstRow; row++) {
        skip(0);
      }
    }
  }

  int definition() {
    if (leftInPage == 0) {
      turnPage(0);
    }
    return page.definitions().peek();
  }

  /** 0 at the end of the row group. */
  int repetition() {
    if (leftInPage == 0) {
      if (pages.entriesLeft() == 0) {
        return 0;
      }
      turnPage(0);
    }
    return page.repetitions().peek();
  }

  /** Passes an entry that has no value. */
  void consume() {
    Damage.require(definition() < defined, "the columns of a field disagree on where it is null");
    pass(1);
  }

  /** Passes one value of an enclosing field that repeats at that level, or one row for level 0. */
  void skip(int level) {
    do {
      skipEntries(1);
    } while (repetition() > level);
  }

  /** Appends values until the vector has {@code rows}, or byte strings take {@code maxBytes}. */
  void fill(ValueVector vector, int rows, long maxBytes) {
    long limit = vector instanceof BytesVector ? maxBytes : Long.MAX_VALUE;
    for (int size = vector.size(); size < rows && vector.sizeInBytes() < limit; ) {
      int level = definition();
      int count = page.definitions().countEqual(Math.min(rows - size, leftInPage));
      if (level == defined) {
        values.append(vector, count, limit);
      } else {
        Damage.require(level < defined, "a page has an impossible level");
        vector.appendNulls(count);
      }
      pass(vector.size() - size);
      size = vector.size();
    }
  }

  private void skipEntries(int count) {
    for (int left = count; left > 0; ) {
      int rows = Math.min(left, MOST_SKIPPED_AT_ONCE);
      ValueVector skipped = ValueVector.of(type, rows);
      fill(skipped, rows, 1 << 20);
      left -= skipped.size();
    }
  }

  private void pass(int entries) {
    page.definitions().skip(entries);
    page.repetitions().skip(entries);
    leftInPage -= entries;
  }

  private void turnPage(long entriesAhead) {
    page = pages.next(entriesAhead);
    leftInPage = page.entries();
    values =
        page.values().encoding().usesDictionary()
            ? ValueDecoder.ofIds(page.values(), dictionary())
            : ValueDecoder.of(descriptor, page.values(), ValueVector.of(type, 0));
  }

  private ValueVector dictionary() {
    if (dictionary == null) {
      ChunkPages.Values stored = pages.dictionary();
      if (stored == null || stored.mostCount() < 0) {
        throw Damage.of("a column lacks its dictionary");
      }
      Damage.require(stored.mostCount() <= stored.bytes().remaining(), "a dictionary is cut short");
      dictionary = ValueVector.of(type, stored.mostCount());
      if (stored.mostCount() > 0) {
        ValueDecoder.of(descriptor, stored, dictionary)
            .append(dictionary, stored.mostCount(), Long.MAX_VALUE);
      }
    }
    return dictionary;
  }
}
