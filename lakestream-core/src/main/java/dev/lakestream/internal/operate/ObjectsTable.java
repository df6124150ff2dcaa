package dev.lakestream.internal.operate;

import dev.lakestream.internal.catalog.Attachment;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.FirstCopyFilter;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalExtras;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.read.decode.UrsaFile;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists what one partition's index names, a page at a time. */
final class ObjectsTable {
  private static final String WAL = "wal";
  private static final String PARQUET = "parquet";
  private static final String DEAD_LETTER = "dead-letter";

  private record Part(
      String kind, String uri, long from, long until, @Nullable Long bytes, long records) {}

  private record Row(IndexWalk walk, IndexRecord record, Part part, boolean isVoid) {
    @Nullable Long minTimestamp() {
      CompactedExtras compacted = record.compacted();
      if (compacted != null) {
        return compacted.range().minTimestamp();
      }
      WalExtras wal = record.wal();
      return wal == null ? null : wal.minTimestamp();
    }

    @Nullable Long maxTimestamp() {
      return minTimestamp() == null ? null : record.maxTimestamp();
    }
  }

  static final SystemTable TABLE =
      SystemTable.of(
          "objects",
          "One row for each WAL section and each compacted file that the index names.",
          true,
          new Layout<Row>()
              .partition(row -> row.walk().index().log().partition())
              .number("start_offset", "The first offset that it covers.", row -> row.part().from())
              .number(
                  "end_offset",
                  "The offset after its last. A file and that of its dead letters cover the same offsets.",
                  row -> row.part().until())
              .text("kind", "`wal`, `parquet` or `dead-letter`.", row -> row.part().kind())
              .text(
                  "location",
                  "The object's address. A WAL object may have a section for each partition.",
                  row -> row.part().uri())
              .number(
                  "size_bytes",
                  "The size of the section or file. NULL for a file that Ursa compacted.",
                  row -> row.part().bytes())
              .number("record_count", "The records in it.", row -> row.part().records())
              .time(
                  "min_record_time",
                  "The least record timestamp in its offsets. NULL for what Ursa wrote.",
                  Row::minTimestamp)
              .time("max_record_time", "The greatest, likewise.", Row::maxTimestamp)
              .time(
                  "append_time",
                  "When its last offset was appended.",
                  row -> row.record().createdMillis())
              .flag(
                  "is_void",
                  "Whether readers pass over it, as a second copy or a write that came too late.",
                  Row::isVoid)
              .flag(
                  "is_trimmed",
                  "Whether all its offsets have been trimmed.",
                  row -> row.part().until() <= row.walk().firstOffset()),
          (warehouse, stream) ->
              Iterators.flatMap(
                  stream.logs().iterator(), log -> rows(warehouse.storage(), stream, log)));

  private ObjectsTable() {}

  private static Iterator<Row> rows(Storage storage, StreamDescriptor stream, LogRef log) {
    IndexWalk walk = IndexWalk.begin(storage, stream, log);
    FirstCopyFilter copies = new FirstCopyFilter(walk.index());
    return Iterators.flatMap(
        walk.records(),
        record -> {
          boolean isVoid = copies.isVoid(record);
          return parts(storage.objects(), stream, record).stream()
              .map(part -> new Row(walk, record, part, isVoid))
              .iterator();
        });
  }

  private static List<Part> parts(
      ObjectStore objects, StreamDescriptor stream, IndexRecord record) {
    long from = record.baseOffset();
    long until = record.endOffset();
    CompactedExtras compacted = record.compacted();
    Attachment attachment = stream.attachment();
    List<Part> parts = new ArrayList<>();
    if (record.isWal()) {
      String uri = objects.uri(WalSection.objectKey(record.location()));
      parts.add(new Part(WAL, uri, from, until, record.value().payloadBytes(), until - from));
    } else if (compacted != null) {
      CompactedRange range = compacted.range();
      for (ParquetObject file : range.files()) {
        String kind = file.equals(range.data()) ? PARQUET : DEAD_LETTER;
        parts.add(
            new Part(kind, objects.uri(file.key()), from, until, file.size(), file.rowCount()));
      }
    } else if (attachment != null) {
      for (UrsaFile file : UrsaFile.listedIn(record, attachment.compactedFolder())) {
        long next = file.lastOffset() + 1;
        parts.add(new Part(PARQUET, objects.uri(file.key()), from, next, null, next - from));
        from = next;
      }
    }
    return parts;
  }
}
