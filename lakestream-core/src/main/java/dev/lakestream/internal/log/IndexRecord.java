package dev.lakestream.internal.log;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.store.MetadataStore;
import org.jspecify.annotations.Nullable;

/**
 * A record of a log's index. It stands for a WAL section or for a compacted range.
 *
 * @param createdMillis when its last offset was appended, by the metadata store's clock
 * @param wal null for a compacted range, and for a section that Ursa wrote
 * @param compacted null for a WAL section, and for a range that Ursa compacted
 */
public record IndexRecord(
    IndexKey key,
    IndexValue value,
    long version,
    long createdMillis,
    @Nullable WalExtras wal,
    @Nullable CompactedExtras compacted) {

  static IndexRecord parse(LogRef log, MetadataStore.Entry entry) {
    String source = "index record " + entry.key().path() + " of " + log;
    try {
      IndexKey key = IndexKey.parse(entry.key());
      IndexValue value = IndexValue.parse(entry.value(), source);
      String wal = value.extras().get(WalExtras.KEY);
      String compacted = value.extras().get(CompactedExtras.KEY);
      IndexRecord record =
          new IndexRecord(
              key,
              value,
              entry.version(),
              entry.createdMillis(),
              wal == null ? null : WalExtras.parse(wal, source),
              compacted == null ? null : CompactedExtras.parse(compacted, source));
      // Only now, since a newer version may have another checksum.
      IndexChecksum.check(value);
      if (record.baseOffset() < 0) {
        throw CORRUPT.error("it has more records than its end offset");
      }
      return record;
    } catch (RuntimeException e) {
      if (e instanceof LakestreamException known && known.kind() != CORRUPT) {
        throw known;
      }
      throw CORRUPT.error(
          e,
          "Cannot read %s: it is damaged (%s). Restore the metadata store from a backup.",
          source,
          e.getMessage());
    }
  }

  public long baseOffset() {
    return key.endOffset() - value.recordCount();
  }

  /** Exclusive. */
  public long endOffset() {
    return key.endOffset();
  }

  public boolean isWal() {
    return value.fileType() == IndexValue.FileType.RAW;
  }

  public String location() {
    return value.location();
  }

  /** Whether it reached the store after its deadline. It is then void, and counts as no copy. */
  public boolean isLate() {
    return wal != null && createdMillis > wal.deadlineMillis();
  }

  /** The schema version that its records were written under. */
  public int schemaVersion() {
    if (compacted != null) {
      return compacted.range().schemaVersion();
    }
    return wal == null ? 1 : wal.schemaVersion();
  }

  /**
   * No record in it has a later timestamp, in milliseconds. For what Ursa wrote this is only the
   * assumption that its brokers make: that no record is stamped later than it was written.
   */
  public long maxTimestamp() {
    if (compacted != null) {
      return compacted.range().maxTimestamp();
    }
    return wal == null ? createdMillis : wal.maxTimestamp();
  }

  public long storedBytes() {
    return compacted == null ? value.payloadBytes() : compacted.range().storedBytes();
  }
}
