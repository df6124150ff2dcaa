package dev.lakestream.internal.wal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.vector.ByteBuilder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * An object of the write-ahead log, in version 3 of Ursa's layout.
 *
 * <pre>
 * int32 length of the index block
 * index block: int32 version, then for each log:
 *     int64 log id, varint entry count, then for each entry:
 *         varint position in the data area, varint size, varint record count
 * data area: the payloads, back to back
 * </pre>
 */
public final class WalObject {
  private static final int VERSION = 3;

  /**
   * One log's entries, which lie side by side.
   *
   * @param position counted from the start of the object
   * @param crc32c of the {@code length} bytes at that position
   */
  public record Section(long logId, List<WalEntry> entries, int position, int length, int crc32c) {}

  /**
   * Where one entry lies.
   *
   * @param position counted from the start of the object
   */
  public record EntryRange(int position, int length, int recordCount) {}

  private final byte[] bytes;
  private final int dataSize;
  private final List<Section> sections;

  private WalObject(byte[] bytes, int dataSize, List<Section> sections) {
    this.bytes = bytes;
    this.dataSize = dataSize;
    this.sections = sections;
  }

  /** Lays the logs out in the map's order. A log with no entries gets no section. */
  public static WalObject of(Map<Long, List<WalEntry>> entriesByLog) {
    List<Map.Entry<Long, List<WalEntry>>> logs =
        entriesByLog.entrySet().stream().filter(log -> !log.getValue().isEmpty()).toList();
    ByteBuilder index = new ByteBuilder(256);
    index.write(ByteBuffer.allocate(Integer.BYTES).putInt(VERSION).array());
    int dataSize = 0;
    for (Map.Entry<Long, List<WalEntry>> log : logs) {
      index.write(ByteBuffer.allocate(Long.BYTES).putLong(log.getKey()).array());
      Varints.writeUnsigned(index, log.getValue().size());
      for (WalEntry entry : log.getValue()) {
        Varints.writeUnsigned(index, dataSize);
        Varints.writeUnsigned(index, entry.payload().length);
        Varints.writeUnsigned(index, entry.recordCount());
        dataSize = Math.addExact(dataSize, entry.payload().length);
      }
    }

    byte[] bytes = new byte[Math.addExact(Integer.BYTES + index.size(), dataSize)];
    ByteBuffer out = ByteBuffer.wrap(bytes).putInt(index.size());
    out.put(index.array(), 0, index.size());
    List<Section> sections = new ArrayList<>(logs.size());
    for (Map.Entry<Long, List<WalEntry>> log : logs) {
      List<WalEntry> entries = List.copyOf(log.getValue());
      int position = out.position();
      CRC32C crc = new CRC32C();
      for (WalEntry entry : entries) {
        out.put(entry.payload());
        crc.update(entry.payload());
      }
      int length = out.position() - position;
      sections.add(new Section(log.getKey(), entries, position, length, (int) crc.getValue()));
    }
    return new WalObject(bytes, dataSize, List.copyOf(sections));
  }

  /** The whole object. The array is not a copy. */
  public byte[] bytes() {
    return bytes;
  }

  /** The size of all the payloads, which an index value gives as the file's size. */
  public int dataSize() {
    return dataSize;
  }

  public List<Section> sections() {
    return sections;
  }

  /**
   * Finds a log's entries, in append order, from the index block. Ursa may put other logs' entries
   * between them. No checksum covers the record counts, so compare them with what is read.
   */
  public static List<EntryRange> locate(byte[] object, long logId) {
    ByteCursor whole = new ByteCursor("the WAL object", object, 0, object.length);
    Map<Long, List<EntryRange>> rangesByLog = readIndex(object, whole);
    checkEntriesFill(whole, rangesByLog);
    List<EntryRange> found = rangesByLog.getOrDefault(logId, List.of());
    if (found.isEmpty()) {
      throw CORRUPT.error("the WAL object has no entries of log %d", logId);
    }
    return List.copyOf(found);
  }

  /** Refuses an object of a newer layout, given any start of it. {@code source} names it. */
  public static void checkVersion(byte[] head, String source) {
    int version = head.length < 2 * Integer.BYTES ? 0 : ByteBuffer.wrap(head).getInt(Integer.BYTES);
    // The layout has no magic number, so a large one means that this is no WAL object.
    if (version <= Byte.MAX_VALUE) {
      StoredJson.checkVersion(version, VERSION, source);
    }
  }

  /** Each log's entries, from any start of an object that includes the index block. */
  public static Map<Long, List<EntryRange>> entriesByLog(byte[] head) {
    return readIndex(head, new ByteCursor("the WAL object", head, 0, head.length));
  }

  /** The logs that an object holds, from any start of it that includes the index block. */
  public static long[] logIds(byte[] head) {
    return readIndex(head, new ByteCursor("the WAL object", head, 0, head.length)).keySet().stream()
        .mapToLong(Long::longValue)
        .toArray();
  }

  private static Map<Long, List<EntryRange>> readIndex(byte[] object, ByteCursor whole) {
    int indexLength = whole.int32();
    ByteCursor index =
        new ByteCursor("the WAL object's index", object, whole.take(indexLength), indexLength);
    int version = index.int32();
    if (version != VERSION) {
      throw CORRUPT.error("the WAL object has version %d, and only 3 can be read", version);
    }
    int dataStart = whole.position();
    Map<Long, List<EntryRange>> rangesByLog = new HashMap<>();
    while (index.remaining() > 0) {
      long id = index.int64();
      List<EntryRange> ranges = new ArrayList<>();
      for (int left = readInt(index); left > 0; left--) {
        ranges.add(new EntryRange(dataStart + readInt(index), readInt(index), readInt(index)));
      }
      if (rangesByLog.put(id, ranges) != null) {
        throw CORRUPT.error("the WAL object lists log %d twice", id);
      }
    }
    return rangesByLog;
  }

  /** Without this, a damaged position could point at another log's intact batch. */
  private static void checkEntriesFill(ByteCursor data, Map<Long, List<EntryRange>> rangesByLog) {
    List<EntryRange> ranges = new ArrayList<>();
    rangesByLog.values().forEach(ranges::addAll);
    ranges.sort(Comparator.comparingInt(EntryRange::position));
    for (EntryRange range : ranges) {
      if (data.take(range.length()) != range.position()) {
        throw CORRUPT.error("the WAL object's entries overlap or leave a gap");
      }
    }
    if (data.remaining() > 0) {
      throw CORRUPT.error("the WAL object has %d bytes after its last entry", data.remaining());
    }
  }

  private static int readInt(ByteCursor index) {
    long value = index.unsignedVarint();
    if (value < 0 || value > Integer.MAX_VALUE) {
      throw CORRUPT.error("the WAL object's index holds %d, which is out of range", value);
    }
    return (int) value;
  }
}
