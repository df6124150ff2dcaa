package dev.lakestream.internal.parquet;

import dev.lakestream.internal.store.StoredJson;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.zip.CRC32;

/**
 * Checksums for what Parquet's page CRCs leave out: page headers and the footer, where one flipped
 * bit could turn a column null or hide a row group. They lie just before the footer, where other
 * readers never look.
 *
 * <pre>
 * CRC-32 of each column chunk, in file order | chunk count | CRC-32 of the footer | "LSC1"
 * </pre>
 *
 * Each is four bytes, little-endian. A file of another writer has no seal.
 */
final class Seal {
  /** The size of all but the chunks' checksums. */
  static final int FIXED_BYTES = 3 * Integer.BYTES;

  /** "LSC1", whose digit is the version of this form. */
  static final int MAGIC = 0x3143534c;

  private Seal() {}

  static byte[] encode(List<Integer> chunkChecksums, ByteBuffer footer) {
    ByteBuffer seal =
        ByteBuffer.allocate(chunkChecksums.size() * Integer.BYTES + FIXED_BYTES)
            .order(ByteOrder.LITTLE_ENDIAN);
    chunkChecksums.forEach(seal::putInt);
    return seal.putInt(chunkChecksums.size()).putInt(checksum(footer)).putInt(MAGIC).array();
  }

  /** Refuses a later form, which would otherwise pass for no seal at all. */
  static void checkVersion(int magic, String uri) {
    int digit = (magic >>> 24) - '0';
    if (magic << 8 == MAGIC << 8 && digit <= 9) {
      StoredJson.checkVersion(digit, 1, "the Parquet file " + uri);
    }
  }

  static int checksum(ByteBuffer bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes.duplicate());
    return (int) crc.getValue();
  }
}
