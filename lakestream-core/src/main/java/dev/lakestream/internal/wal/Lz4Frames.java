package dev.lakestream.internal.wal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.limit.Inflation;
import dev.lakestream.internal.vector.ByteBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;

/**
 * LZ4's frame format, with independent blocks as Kafka requires. Unlike lz4-java's streams, this
 * works from array to array with no buffer between. Numbers in a frame are little-endian.
 */
final class Lz4Frames {
  private static final LZ4Compressor COMPRESSOR = LZ4Factory.fastestInstance().fastCompressor();
  private static final LZ4SafeDecompressor DECOMPRESSOR =
      LZ4Factory.fastestInstance().safeDecompressor();
  private static final XXHash32 HASH = XXHashFactory.safeInstance().hash32();

  private static final int MAGIC = 0x184D2204;

  // The bits of the flag byte.
  private static final int VERSION_1 = 0x40;
  private static final int INDEPENDENT_BLOCKS = 0x20;
  private static final int BLOCK_CHECKSUMS = 0x10;
  private static final int CONTENT_SIZE = 0x08;
  private static final int CONTENT_CHECKSUM = 0x04;
  private static final int OPTIONAL_FLAGS = BLOCK_CHECKSUMS | CONTENT_SIZE | CONTENT_CHECKSUM;

  /** Marks the length of a block that is stored as it is. */
  private static final int UNCOMPRESSED = 0x80000000;

  /** Blocks of 64 KiB, as Kafka writes. Its consumers allocate a whole block for each batch. */
  private static final int BLOCK_DESCRIPTOR = 0x40;

  private static final int DESCRIPTOR_BYTES = 2 + Long.BYTES;
  private static final int HEADER_BYTES = Integer.BYTES + DESCRIPTOR_BYTES + 1;
  private static final long MAX_RATIO = 255;

  private static final long UNKNOWN_SIZE = -1;

  private Lz4Frames() {}

  /** Appends a frame that gives its content's size, so that a reader allocates once. */
  static void compress(byte[] source, int length, ByteBuilder out) {
    int blockSize = blockSize(BLOCK_DESCRIPTOR);
    int blocks = length / blockSize + 1;
    int blockRoom = COMPRESSOR.maxCompressedLength(Math.min(length, blockSize));
    byte[] target =
        out.reserve(HEADER_BYTES + blocks * (Integer.BYTES + blockRoom) + Integer.BYTES);
    ByteBuffer frame = ByteBuffer.wrap(target).order(ByteOrder.LITTLE_ENDIAN).position(out.size());
    frame
        .putInt(MAGIC)
        .put((byte) (VERSION_1 | INDEPENDENT_BLOCKS | CONTENT_SIZE))
        .put((byte) BLOCK_DESCRIPTOR)
        .putLong(length);
    int hash = HASH.hash(target, frame.position() - DESCRIPTOR_BYTES, DESCRIPTOR_BYTES, 0);
    frame.put((byte) (hash >> 8));

    for (int start = 0; start < length; start += blockSize) {
      int size = Math.min(blockSize, length - start);
      int blockStart = frame.position() + Integer.BYTES;
      int compressed = COMPRESSOR.compress(source, start, size, target, blockStart, blockRoom);
      if (compressed < size) {
        frame.putInt(compressed).position(blockStart + compressed);
      } else {
        frame.putInt(size | UNCOMPRESSED).put(source, start, size);
      }
    }
    out.setSize(frame.putInt(0).position());
  }

  /** Passes over the frame's own checksums, because the batch's CRC covers the same bytes. */
  static byte[] decompress(byte[] data, int start, int length) {
    return decompress(data, start, length, UNKNOWN_SIZE);
  }

  private static byte[] decompress(byte[] data, int start, int length, long measuredSize) {
    ByteCursor in = new ByteCursor("an LZ4 frame", data, start, length);
    int magic = Integer.reverseBytes(in.int32());
    int flags = in.int8();
    if (magic != MAGIC || (flags & ~OPTIONAL_FLAGS) != (VERSION_1 | INDEPENDENT_BLOCKS)) {
      throw CORRUPT.error("a batch does not hold an LZ4 frame of independent blocks");
    }
    int blockSize = blockSize(in.int8());
    boolean stated = (flags & CONTENT_SIZE) != 0;
    boolean sized = stated || measuredSize != UNKNOWN_SIZE;
    int limit =
        sized
            ? BatchCodecs.checkSize(stated ? Long.reverseBytes(in.int64()) : measuredSize)
            : BatchReader.MAX_BATCH_BYTES;
    if (sized && limit > MAX_RATIO * length) {
      throw CORRUPT.error("an LZ4 frame of %d bytes claims to hold %d", length, limit);
    }
    in.take(1); // header checksum

    ByteBuilder out = new ByteBuilder(sized ? limit : 0);
    long forgotten = 0;
    int block;
    while ((block = Integer.reverseBytes(in.int32())) != 0) {
      int stored = block & ~UNCOMPRESSED;
      int from = in.take(stored);
      int room = (int) Math.min(Math.min(blockSize, limit - out.size()), MAX_RATIO * stored);
      if ((block & UNCOMPRESSED) == 0) {
        int size = DECOMPRESSOR.decompress(data, from, stored, out.reserve(room), out.size(), room);
        out.setSize(out.size() + size);
      } else if (stored <= room) {
        out.write(data, from, stored);
      } else {
        throw CORRUPT.error("an LZ4 block has %d bytes where %d are allowed", stored, room);
      }
      in.take((flags & BLOCK_CHECKSUMS) == 0 ? 0 : Integer.BYTES);
      // A large frame of no stated size is only measured at first.
      if (!sized && out.size() > Inflation.SMALL_BYTES) {
        forgotten = BatchCodecs.checkSize(forgotten + out.size());
        out.setSize(0);
      }
    }
    in.take((flags & CONTENT_CHECKSUM) == 0 ? 0 : Integer.BYTES);
    if (in.remaining() > 0) {
      throw CORRUPT.error("a batch has %d bytes after its LZ4 frame", in.remaining());
    }
    if (sized && out.size() != limit) {
      throw CORRUPT.error("an LZ4 frame claims %d bytes but holds %d", limit, out.size());
    }
    if (forgotten > 0) {
      return decompress(data, start, length, forgotten + out.size());
    }
    return sized ? out.array() : out.toArray();
  }

  private static int blockSize(int descriptor) {
    return 1 << (8 + 2 * ((descriptor >> 4) & 7));
  }
}
