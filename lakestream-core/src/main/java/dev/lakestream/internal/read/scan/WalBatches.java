package dev.lakestream.internal.read.scan;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.WalExtras;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.read.decode.Batches;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.wal.BatchReader;
import dev.lakestream.internal.wal.WalObject;
import java.util.Iterator;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The records of one downloaded WAL section. Damage is reported with the cause alone. */
final class WalBatches implements Batches<RecordBatch> {
  private final Segment segment;
  private final byte[] bytes;
  private final Iterator<WalObject.EntryRange> ranges;
  private BatchReader reader;

  WalBatches(Segment segment, byte[] bytes, long bytesPosition) {
    this.segment = segment;
    this.bytes = bytes;
    this.ranges = locate(segment.record, bytes, bytesPosition).iterator();
    this.reader = new BatchReader(bytes, 0, 0, segment.record.baseOffset());
  }

  private static List<WalObject.EntryRange> locate(
      IndexRecord record, byte[] bytes, long bytesPosition) {
    WalExtras wal = record.wal();
    if (wal == null) {
      WalObject.checkVersion(bytes, "WAL object " + WalSection.objectKey(record.location()));
      return WalObject.locate(bytes, record.key().logId());
    }
    int start = Math.toIntExact(wal.position() - bytesPosition);
    int length = Math.toIntExact(record.value().payloadBytes());
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, start, length);
    if ((int) checksum.getValue() != wal.crc32c()) {
      throw CORRUPT.error("its checksum is not the one in the index");
    }
    return List.of(new WalObject.EntryRange(start, length, record.value().recordCount()));
  }

  @Override
  public @Nullable RecordBatch next() {
    while (reader.nextOffset() < segment.until) {
      reader.skipTo(segment.from);
      RecordBatch batch = reader.next();
      if (reader.nextOffset() > segment.record.endOffset()) {
        throw CORRUPT.error("it holds more records than the index says");
      }
      if (batch != null) {
        return batch.slice(segment.from, segment.until);
      }
      if (!ranges.hasNext()) {
        throw CORRUPT.error("it holds fewer records than the index says");
      }
      WalObject.EntryRange range = ranges.next();
      reader = new BatchReader(bytes, range.position(), range.length(), reader.nextOffset());
    }
    return null;
  }
}
