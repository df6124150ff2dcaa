package dev.lakestream.internal.wal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.internal.wal.BatchReader.MAX_BATCH_BYTES;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.lakestream.internal.limit.Inflation;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.vector.ByteBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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

  private static final int USUAL_RATIO = 16;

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
        case GZIP ->
            drain(() -> new GZIPInputStream(new ByteArrayInputStream(data, start, length)));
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
      throw CORRUPT.error("a batch cannot be read: %s", Limit.BATCH_BYTES.refusal());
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
    // A large size is believed only if the frame is large too.
    if (checkSize(size) > Math.max(Inflation.SMALL_BYTES, (long) USUAL_RATIO * length)) {
      return zstdStream(data, start, length);
    }
    byte[] records = new byte[(int) size];
    try {
      Zstd.decompressByteArray(records, 0, records.length, data, start, length);
      return records;
    } catch (ZstdException e) {
      // The size is only the first frame's. The stream reads any others, or meets the same damage.
      return zstdStream(data, start, length);
    }
  }

  private static byte[] zstdStream(byte[] data, int start, int length) throws IOException {
    return drain(
        () -> new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(data, start, length)));
  }

  /**
   * Java producers write snappy-java's chunks and librdkafka one bare block. SnappyInputStream
   * reads both, but allocates whatever size a block claims.
   */
  private static byte[] snappy(byte[] data, int start, int length) throws IOException {
    List<Block> blocks = snappyBlocks(data, start, length);
    long size = 0;
    for (Block block : blocks) {
      if (!Snappy.isValidCompressedBuffer(data, block.start(), block.length())) {
        throw CORRUPT.error("a batch holds a malformed snappy block");
      }
      size += checkSize(Snappy.uncompressedLength(data, block.start(), block.length()));
    }
    byte[] records = new byte[checkSize(size)];
    int position = 0;
    for (Block block : blocks) {
      position += Snappy.uncompress(data, block.start(), block.length(), records, position);
    }
    return records;
  }

  private record Block(int start, int length) {}

  private static List<Block> snappyBlocks(byte[] data, int start, int length) {
    byte[] magic = SnappyCodec.getMagicHeader();
    if (!Arrays.equals(
        data, start, start + Math.min(length, magic.length), magic, 0, magic.length)) {
      return List.of(new Block(start, length));
    }
    ByteCursor in = new ByteCursor("a snappy stream", data, start, length);
    in.take(SnappyCodec.headerSize());
    List<Block> blocks = new ArrayList<>();
    while (in.remaining() > 0) {
      int blockLength = in.int32();
      blocks.add(new Block(in.take(blockLength), blockLength));
    }
    return blocks;
  }

  private static byte[] drain(Inflation.Source source) throws IOException {
    return Inflation.read(source, Limit.BATCH_BYTES);
  }
}
