package dev.lakestream.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.index.IndexValue;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * Guards the index values that we write. Without it one wrong digit could shift offsets, make a
 * record void, or hide it from a filter, and no read would notice.
 */
final class IndexChecksum {
  private static final String KEY = "lakestream.crc";

  private IndexChecksum() {}

  /** The value with our extra, and a checksum of both. */
  static IndexValue seal(IndexValue value, String extraKey, String extra) {
    return value.withExtras(Map.of(extraKey, extra, KEY, of(value, extra)));
  }

  /** Passes what Ursa wrote, which has neither. */
  static void check(IndexValue value) {
    Map<String, String> extras = value.extras();
    String extra = extras.getOrDefault(WalExtras.KEY, extras.getOrDefault(CompactedExtras.KEY, ""));
    if ((extras.containsKey(KEY) || !extra.isEmpty())
        && !of(value, extra).equals(extras.get(KEY))) {
      throw LakestreamException.Kind.CORRUPT.error("it does not match its checksum");
    }
  }

  private static String of(IndexValue value, String extra) {
    String covered =
        String.join(
            ",",
            value.location(),
            value.fileType().name(),
            Integer.toString(value.recordCount()),
            Long.toString(value.payloadBytes()),
            extra);
    CRC32C crc = new CRC32C();
    crc.update(covered.getBytes(UTF_8));
    return Long.toHexString(crc.getValue());
  }
}
