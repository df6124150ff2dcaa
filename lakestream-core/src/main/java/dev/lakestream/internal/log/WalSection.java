package dev.lakestream.internal.log;

import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.store.SelfChecking;
import dev.lakestream.internal.store.Signed;
import java.util.List;
import java.util.Map;

/**
 * One log's entries in an uploaded WAL object: all that its index record needs but a floor and a
 * deadline.
 *
 * @param location the object's name under the WAL folder
 * @param singleLog whether the object holds no other log
 * @param objectDataSize the size of the object's data area
 * @param entryEnds running totals of the entries' record counts
 * @param position where the entries start in the object
 */
public record WalSection(
    String location,
    boolean singleLog,
    int objectDataSize,
    List<Integer> entryEnds,
    int position,
    int length,
    @Signed int crc32c,
    int schemaVersion,
    long minTimestamp,
    long maxTimestamp)
    implements SelfChecking {

  /** The object store's key for a location. */
  public static String objectKey(String location) {
    return "wal/" + location;
  }

  @Override
  public void checkStored() {
    SelfChecking.require(!entryEnds.isEmpty() && recordCount() > 0, "a section has no records");
    // Its constructor checks the entries.
    IndexValue unused = toIndexValue(0, 0);
  }

  public int recordCount() {
    return entryEnds.get(entryEnds.size() - 1);
  }

  public IndexValue toIndexValue(long floor, long deadlineMillis) {
    WalExtras extras =
        new WalExtras(
            position, crc32c, schemaVersion, minTimestamp, maxTimestamp, floor, deadlineMillis);
    IndexValue value =
        new IndexValue(
            location,
            IndexValue.FileType.RAW,
            singleLog,
            recordCount(),
            length,
            objectDataSize,
            -1,
            entryEnds.size(),
            entryEnds.size() == 1 ? List.of() : entryEnds,
            Map.of());
    return IndexChecksum.seal(value, WalExtras.KEY, extras.toText());
  }
}
