package dev.lakestream.internal.wal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.internal.wal.BatchReader.MAX_BATCH_BYTES;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.lakestream.internal.vector.ByteBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4Exception;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyCodec;

/** Kafka's codecs, by the numbers that batch headers give them. */
final class BatchCodecs {
  private static final int NONE = 0;
  private static final int GZIP = 1;
  private static final int SNAPPY = 2;
  private static final int LZ4 = 3;
  private static final int ZSTD = 4;

  private static final int ZSTD_LEVEL = 3;

  /** At best, a block of four bytes repeats one byte 128 Ki times. */
  private static final long ZSTD_MAX_RATIO = 32 << 10;

  private BatchCodecs() {}

  /** Appends the first {@code length} bytes, compressed, and returns the codec's number. */
  static int compress(Compression compression, byte[] source, int length, ByteBuilder out) {
    return switch (compression) {
      case LZ4 -> {
        Lz4Frames.compress(source, length, out);
        yield LZ4;
      }
      case ZSTD -> {
        int room = (int) Zstd.compressBound(length);
        long written =
            Zstd.compressByteArray(
                out.reserve(room), out.size(), room, source, 0, length, ZSTD_LEVEL);
        out.setSize(out.size() + (int) written);
        yield ZSTD;
      }
    };
  }

  /** Returns a new array that the decompressed bytes fill. */
  static byte[] decompress(int codec, byte[] data, int start, int length) {
    try {
      return switch (codec) {
        case NONE -> Arrays.copyOfRange(data, start, start + checkSize(length));
        case GZIP -> drain(new GZIPInputStream(new ByteArrayInputStream(data, start, length)));
        case SNAPPY -> snappy(data, start, length);
        case LZ4 -> Lz4Frames.decompress(data, start, length);
        case ZSTD -> zstd(data, start, length);
        default -> throw CORRUPT.error("a batch has the unknown compression codec %d", codec);
      };
    } catch (IOException | LZ4Exception | ZstdException e) {
      throw CORRUPT.error(e, "a batch does not decompress: %s", e.getMessage());
    }
  }

  /** Returns a size of decompressed records, once it is known to be within the limit. */
  static int checkSize(long bytes) {
    if (bytes < 0 || bytes > MAX_BATCH_BYTES) {
      throw CORRUPT.error("a batch holds more than the limit of %d bytes", MAX_BATCH_BYTES);
    }
    return (int) bytes;
  }

  private static byte[] zstd(byte[] data, int start, int length) throws IOException {
    if (length == 0) {
      throw CORRUPT.error("a batch has no zstd frame");
    }
    long size = Zstd.getFrameContentSize(data, start, length);
    // Kafka's producers stream their records, so their frames do not give a size.
    if (size < 0) {
      return zstdStream(data, start, length);
    }
    if (size > ZSTD_MAX_RATIO * length) {
      throw CORRUPT.error("a zstd frame of %d bytes claims to hold %d", length, size);
    }
    byte[] records = new byte[checkSize(size)];
    try {
      Zstd.decompressByteArray(records, 0, records.length, data, start, length);
      return records;
    } catch (ZstdException e) {
      // The size is only the first frame's. The stream reads any others, or meets the same damage.
      return zstdStream(data, start, length);
    }
  }

  private static byte[] zstdStream(byte[] data, int start, int length) throws IOException {
    return drain(new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(data, start, length)));
  }

  /**
   * Java producers write snappy-java's chunks and librdkafka one bare block. SnappyInputStream
   * reads both, but allocates whatever size a block claims.
   */
  private static byte[] snappy(byte[] data, int start, int length) throws IOException {
    ByteBuilder out = new ByteBuilder(0);
    byte[] magic = SnappyCodec.getMagicHeader();
    if (Arrays.equals(
        data, start, start + Math.min(length, magic.length), magic, 0, magic.length)) {
      ByteCursor in = new ByteCursor("a snappy stream", data, start, length);
      in.take(SnappyCodec.headerSize());
      while (in.remaining() > 0) {
        int blockLength = in.int32();
        snappyBlock(data, in.take(blockLength), blockLength, out);
      }
    } else {
      snappyBlock(data, start, length, out);
    }
    return out.toArray();
  }

  private static void snappyBlock(byte[] data, int start, int length, ByteBuilder out)
      throws IOException {
    if (!Snappy.isValidCompressedBuffer(data, start, length)) {
      throw CORRUPT.error("a batch holds a malformed snappy block");
    }
    int size = checkSize(Snappy.uncompressedLength(data, start, length));
    int end = checkSize((long) out.size() + size);
    Snappy.uncompress(data, start, length, out.reserve(size), out.size());
    out.setSize(end);
  }

  private static byte[] drain(InputStream stream) throws IOException {
    try (stream) {
      byte[] records = stream.readNBytes(MAX_BATCH_BYTES + 1);
      checkSize(records.length);
      return records;
    }
  }
}
