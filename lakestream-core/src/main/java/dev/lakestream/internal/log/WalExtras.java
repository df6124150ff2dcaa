package dev.lakestream.internal.log;

import dev.lakestream.internal.store.StoredJson;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * What we add to the index record of a WAL section. Ursa ignores it, and writes none.
 *
 * @param position where the section starts in its object
 * @param floor the record is void if another for the same object lies between here and itself
 * @param deadlineMillis the record is void if the store created it later than this
 */
public record WalExtras(
    int position,
    int crc32c,
    int schemaVersion,
    long minTimestamp,
    long maxTimestamp,
    long floor,
    long deadlineMillis) {

  static final String KEY = "lakestream.wal";
  private static final int VERSION = 1;

  static WalExtras parse(String text, String source) {
    String[] fields = text.split(",", -1);
    StoredJson.checkVersion(Long.parseLong(fields[0]), VERSION, source);
    long[] numbers = Arrays.stream(fields).mapToLong(Long::parseLong).toArray();
    return new WalExtras(
        Math.toIntExact(numbers[1]),
        Math.toIntExact(numbers[2]),
        Math.toIntExact(numbers[3]),
        numbers[4],
        numbers[5],
        numbers[6],
        numbers[7]);
  }

  String toText() {
    return LongStream.of(
            VERSION,
            position,
            crc32c,
            schemaVersion,
            minTimestamp,
            maxTimestamp,
            floor,
            deadlineMillis)
        .mapToObj(Long::toString)
        .collect(Collectors.joining(","));
  }
}
