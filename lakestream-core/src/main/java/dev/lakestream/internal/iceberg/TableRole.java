package dev.lakestream.internal.iceberg;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.internal.schema.StreamColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** The two tables of a stream, and how they differ. */
enum TableRole {
  DATA,
  DEAD_LETTERS;

  TableIdentifier identifier(StreamId stream) {
    return TableIdentifier.of(
        stream.namespace(),
        this == DATA ? stream.name() : stream.name() + Streams.DEAD_LETTER_SUFFIX);
  }

  String folder(StreamDescriptor stream) {
    return this == DATA ? stream.folder() : stream.deadLetterFolder();
  }

  Schema schema(StreamDescriptor stream) {
    return IcebergSchemas.of(
        this == DATA ? stream.schema().tableColumns() : StreamColumns.DEAD_LETTER);
  }

  @Nullable ParquetObject file(CompactedRange range) {
    return this == DATA ? range.data() : range.deadLetters();
  }

  /** The position of the last entry, up to this one, that changed the table. */
  long lastChange(JournalEntry entry) {
    return this == DATA ? entry.lastDataPosition() : entry.lastDeadLetterPosition();
  }
}
