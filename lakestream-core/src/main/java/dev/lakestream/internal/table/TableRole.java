package dev.lakestream.internal.table;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.List;
import java.util.Objects;

/** The two tables of a stream, and how they differ. */
public enum TableRole {
  DATA,
  DEAD_LETTERS;

  /** The table's name in the stream's namespace. */
  public String tableName(StreamId stream) {
    return this == DATA ? stream.name() : stream.name() + Streams.DEAD_LETTER_SUFFIX;
  }

  public String folder(StreamDescriptor stream) {
    return this == DATA ? stream.folder() : stream.deadLetterFolder();
  }

  public List<Column> columns(StreamDescriptor stream) {
    return this == DATA ? stream.schema().tableColumns() : StreamColumns.DEAD_LETTER;
  }

  public List<ParquetObject> files(List<CompactedRange> ranges) {
    return ranges.stream()
        .map(range -> this == DATA ? range.data() : range.deadLetters())
        .filter(Objects::nonNull)
        .toList();
  }

  /** The position of the last entry, up to this one, that changed the table. */
  public long lastChange(JournalEntry entry) {
    return this == DATA ? entry.lastDataPosition() : entry.lastDeadLetterPosition();
  }
}
