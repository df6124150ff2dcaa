package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.wal.BatchReader;
import dev.lakestream.internal.wal.WalObject;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;

/** Checks WAL sections, and fetches only their own bytes. Safe from any thread. */
final class WalCheck {
  private static final int MOST_REMEMBERED = 20_000;

  private final Storage storage;
  private final Verifier.Depth depth;

  /** The sizes of objects whose headers fit them, since each may hold a section of every log. */
  private final Map<String, Long> soundSizes =
      Collections.synchronizedMap(
          new LinkedHashMap<>() {
            @Override
            protected boolean removeEldestEntry(Map.Entry<String, Long> eldest) {
              return size() > MOST_REMEMBERED;
            }
          });

  WalCheck(Storage storage, Verifier.Depth depth) {
    this.storage = storage;
    this.depth = depth;
  }

  /** A section that we wrote, with its place and its checksum. */
  Optional<Flaw> check(String location, long dataSize, WalObject.EntryRange section, int crc32c) {
    String key = WalSection.objectKey(location);
    Long known = soundSizes.get(key);
    long size = known != null ? known : findSize(key);
    long end = (long) section.position() + section.length();
    if (size < end) {
      return Optional.of(tooShort(key, size, end));
    }
    if (depth == Verifier.Depth.FULL) {
      Reading<Long> records = Reading.of(storage, () -> readSection(key, section, crc32c));
      if (records.failed()) {
        return Flaw.of(key, records);
      }
    }
    if (known == null) {
      Reading<?> header = Reading.of(storage, () -> readHeader(key, size, size - dataSize));
      if (header.failed()) {
        return Optional.of(
            header.isMissing()
                ? Flaw.missing(key)
                : new Flaw(Fault.WAL_HEADER, key, header.problem()));
      }
      soundSizes.put(key, size);
    }
    return Optional.empty();
  }

  /** A section that Ursa wrote, which only the object's header can find. */
  Optional<Flaw> checkUrsa(IndexRecord record) {
    String key = WalSection.objectKey(record.location());
    long size = findSize(key);
    if (size < record.value().fileSize()) {
      return Optional.of(tooShort(key, size, record.value().fileSize()));
    }
    return depth == Verifier.Depth.QUICK
        ? Optional.empty()
        : Flaw.of(key, Reading.of(storage, () -> readEntries(key, size, record)));
  }

  private long findSize(String key) {
    return storage.retrying(() -> storage.objects().findSize(key)).orElse(-1);
  }

  private static Flaw tooShort(String key, long size, long needed) {
    return size < 0
        ? Flaw.missing(key)
        : new Flaw(
            Fault.WRONG_SIZE,
            key,
            "The object has " + size + " bytes, and needs at least " + needed + ".");
  }

  private long readSection(String key, WalObject.EntryRange section, int crc32c) {
    byte[] bytes = storage.objects().get(key, section.position(), section.length());
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    if ((int) checksum.getValue() != crc32c) {
      throw CORRUPT.error("The section's checksum is not the one that was stored for it.");
    }
    return expectCount(countRecords(bytes), section.recordCount());
  }

  private long readEntries(String key, long size, IndexRecord record) {
    List<WalObject.EntryRange> entries =
        readHeader(key, size, fetchHeaderSize(key)).getOrDefault(record.key().logId(), List.of());
    long count = 0;
    int first = 0;
    // Entries that lie side by side share a request.
    for (int i = 0; i < entries.size(); i++) {
      int end = entries.get(i).position() + entries.get(i).length();
      if (i == entries.size() - 1 || entries.get(i + 1).position() != end) {
        int start = entries.get(first).position();
        count += countRecords(storage.objects().get(key, start, end - start));
        first = i + 1;
      }
    }
    return expectCount(count, record.value().recordCount());
  }

  private Map<Long, List<WalObject.EntryRange>> readHeader(String key, long size, long headerSize) {
    // The stated size is checked first, so that a wrong object is not fetched whole.
    if (headerSize < Integer.BYTES || headerSize > size || fetchHeaderSize(key) != headerSize) {
      throw CORRUPT.error("The object has %d bytes, which is not what its header says.", size);
    }
    return WalObject.entriesByLog(storage.objects().get(key, 0, (int) headerSize));
  }

  private long fetchHeaderSize(String key) {
    return Integer.BYTES
        + (long) ByteBuffer.wrap(storage.objects().get(key, 0, Integer.BYTES)).getInt();
  }

  private static long countRecords(byte[] batches) {
    BatchReader reader = new BatchReader(batches, 0, batches.length, 0);
    long count = 0;
    while (reader.next() != null) {
      count = reader.nextOffset();
    }
    return count;
  }

  private static long expectCount(long found, long expected) {
    if (found != expected) {
      throw CORRUPT.error("The section holds %d records, not %d.", found, expected);
    }
    return found;
  }
}
