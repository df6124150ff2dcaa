package dev.lakestream.internal.index;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.store.StoredJson;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The value of an index record: version 3 of Ursa's protobuf message.
 *
 * @param singleLog whether the file holds no other log, which Ursa calls the index type COMPACT
 * @param fileSize for a WAL object, the size of its data area
 * @param entryOffsets running totals of the entries' record counts; empty if there is one entry
 * @param extras pairs that Ursa accepts whatever their keys
 */
public record IndexValue(
    String location,
    FileType fileType,
    boolean singleLog,
    int recordCount,
    long payloadBytes,
    long fileSize,
    long offsetInFile,
    int entryCount,
    List<Integer> entryOffsets,
    Map<String, String> extras) {

  /** What the location names: a WAL object or a compacted file. */
  public enum FileType {
    RAW,
    PARQUET
  }

  private static final int SUPPORTED_VERSION = 3;

  // Field numbers.
  private static final int VERSION = 1;
  private static final int LOCATION = 2;
  private static final int FILE_TYPE = 3;
  private static final int INDEX_TYPE = 4;
  private static final int RECORD_COUNT = 5;
  private static final int PAYLOAD_BYTES = 6;
  private static final int FILE_SIZE = 7;
  private static final int OFFSET_IN_FILE = 8;
  private static final int ENTRY_COUNT = 9;
  private static final int ENTRY_OFFSETS = 10;
  private static final int EXTRA = 11;
  private static final int EXTRA_KEY = 1;
  private static final int EXTRA_VALUE = 2;

  /** A bit for each of the fields from the version to the entry count. */
  private static final int REQUIRED_FIELDS = (2 << ENTRY_COUNT) - (1 << VERSION);

  public IndexValue {
    entryOffsets = List.copyOf(entryOffsets);
    extras = Map.copyOf(extras);
    if (recordCount < 0 || payloadBytes < 0) {
      throw new IllegalArgumentException(recordCount + " records in " + payloadBytes + " bytes");
    }
    if (entryCount < 1 || entryOffsets.size() != (entryCount == 1 ? 0 : entryCount)) {
      throw new IllegalArgumentException(
          entryOffsets.size() + " entry offsets for " + entryCount + " entries");
    }
    if (entryCount > 1 && !risesTo(recordCount, entryOffsets)) {
      throw new IllegalArgumentException("entry offsets that do not rise to " + recordCount);
    }
  }

  /** The same value with these extras in place of its own. */
  public IndexValue withExtras(Map<String, String> newExtras) {
    return new IndexValue(
        location,
        fileType,
        singleLog,
        recordCount,
        payloadBytes,
        fileSize,
        offsetInFile,
        entryCount,
        entryOffsets,
        newExtras);
  }

  /** Equal values give equal bytes. Zeros are written too, as Ursa fails on a missing field. */
  public byte[] toBytes() {
    ProtoWriter out =
        new ProtoWriter()
            .number(VERSION, SUPPORTED_VERSION)
            .string(LOCATION, location)
            .number(FILE_TYPE, fileType == FileType.PARQUET ? 1 : 0)
            .number(INDEX_TYPE, singleLog ? 1 : 0)
            .number(RECORD_COUNT, recordCount)
            .number(PAYLOAD_BYTES, payloadBytes)
            .number(FILE_SIZE, fileSize)
            .number(OFFSET_IN_FILE, offsetInFile)
            .number(ENTRY_COUNT, entryCount);
    if (!entryOffsets.isEmpty()) {
      out.bytes(ENTRY_OFFSETS, EntryOffsets.toBytes(entryOffsets));
    }
    for (Map.Entry<String, String> extra : new TreeMap<>(extras).entrySet()) {
      ProtoWriter pair =
          new ProtoWriter().string(EXTRA_KEY, extra.getKey()).string(EXTRA_VALUE, extra.getValue());
      out.bytes(EXTRA, pair.toBytes());
    }
    return out.toBytes();
  }

  /** Reads a value, passing over fields that it does not know. */
  public static IndexValue parse(byte[] bytes) {
    return parse(bytes, "the index value");
  }

  /** The same. {@code source} names the record if it has another version. */
  public static IndexValue parse(byte[] bytes, String source) {
    refuseStringVersions(bytes, source);
    String location = "";
    FileType fileType = FileType.RAW;
    boolean singleLog = false;
    int recordCount = 0;
    long payloadBytes = 0;
    long fileSize = 0;
    long offsetInFile = 0;
    int entryCount = 0;
    List<Integer> entryOffsets = List.of();
    Map<String, String> extras = new HashMap<>();

    int missing = REQUIRED_FIELDS;
    ProtoReader in = new ProtoReader(bytes, 0, bytes.length);
    while (in.hasNext()) {
      int field = in.nextField();
      switch (field) {
        case VERSION -> checkVersion(in.int32(), source);
        case LOCATION -> location = in.string();
        case FILE_TYPE -> fileType = isOne(in, "file type") ? FileType.PARQUET : FileType.RAW;
        case INDEX_TYPE -> singleLog = isOne(in, "index type");
        case RECORD_COUNT -> recordCount = in.int32();
        case PAYLOAD_BYTES -> payloadBytes = in.int64();
        case FILE_SIZE -> fileSize = in.int64();
        case OFFSET_IN_FILE -> offsetInFile = in.int64();
        case ENTRY_COUNT -> entryCount = in.int32();
        case ENTRY_OFFSETS -> entryOffsets = EntryOffsets.parse(in.message());
        case EXTRA -> readExtra(in.message(), extras);
        default -> in.skip();
      }
      if (field <= ENTRY_COUNT) {
        missing &= ~(1 << field);
      }
    }
    if (missing != 0) {
      throw CORRUPT.error("the index value lacks field %d", Integer.numberOfTrailingZeros(missing));
    }
    try {
      return new IndexValue(
          location,
          fileType,
          singleLog,
          recordCount,
          payloadBytes,
          fileSize,
          offsetInFile,
          entryCount,
          entryOffsets,
          extras);
    } catch (IllegalArgumentException e) {
      throw CORRUPT.error(e, "the index value has %s", e.getMessage());
    }
  }

  /** Versions 1 and 2 are text that starts with a zero-padded number. */
  private static void refuseStringVersions(byte[] bytes, String source) {
    if (bytes.length > 0 && bytes[0] == '0') {
      String text = new String(bytes, UTF_8);
      throw INVALID.error(
          "Cannot read %s: it is in Ursa's version %d format, and only version 3 can be read. Use a"
              + " cluster whose indexSerializeFormatVersion is 3.",
          source, text.endsWith("-RAW") || text.endsWith("-PARQUET") ? 2 : 1);
    }
  }

  private static void checkVersion(int version, String source) {
    StoredJson.checkVersion(version, SUPPORTED_VERSION, source);
    if (version != SUPPORTED_VERSION) {
      throw CORRUPT.error("the index value has version %d, and only 3 can be read", version);
    }
  }

  /** Reads an enum whose values are 0 and 1. */
  private static boolean isOne(ProtoReader in, String name) {
    int value = in.int32();
    if (value != 0 && value != 1) {
      throw CORRUPT.error("the index value has the unknown %s %d", name, value);
    }
    return value == 1;
  }

  private static void readExtra(ProtoReader in, Map<String, String> extras) {
    String key = null;
    String value = null;
    while (in.hasNext()) {
      switch (in.nextField()) {
        case EXTRA_KEY -> key = in.string();
        case EXTRA_VALUE -> value = in.string();
        default -> in.skip();
      }
    }
    if (key == null || value == null) {
      throw CORRUPT.error("the index value has an extra that lacks its key or its value");
    }
    if (extras.put(key, value) != null) {
      throw CORRUPT.error("the index value has the extra '%s' twice", key);
    }
  }

  private static boolean risesTo(int last, List<Integer> totals) {
    int previous = 0;
    for (int total : totals) {
      if (total <= previous) {
        return false;
      }
      previous = total;
    }
    return previous == last;
  }
}
