package dev.lakestream.internal.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.jspecify.annotations.Nullable;

/**
 * Writes a page's levels or dictionary ids in Parquet's hybrid encoding. While they are all the
 * same, as the levels of most pages are, it only counts them.
 */
final class RunsWriter {
  private static final int FIRST_SLAB_BYTES = 256;
  private static final int MOST_SLAB_BYTES = 64 << 10;

  private final int bitWidth;
  private @Nullable RunLengthBitPackingHybridEncoder mixed;
  private int first;
  private int firstCount;

  RunsWriter(int maxValue) {
    bitWidth = BytesUtils.getWidthFromMaxInt(maxValue);
  }

  int bitWidth() {
    return bitWidth;
  }

  long sizeInBytes() {
    return mixed == null ? 0 : mixed.getBufferedSize();
  }

  void add(int value, int count) {
    if (mixed == null && (firstCount == 0 || value == first)) {
      first = value;
      firstCount += count;
      return;
    } else if (mixed == null) {
      mixed =
          new RunLengthBitPackingHybridEncoder(
              bitWidth, FIRST_SLAB_BYTES, MOST_SLAB_BYTES, HeapByteBufferAllocator.getInstance());
      add(first, firstCount);
    }
    try {
      for (int left = count; left > 0; left--) {
        mixed.writeInt(value);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Parquet failed to write to memory", e);
    }
  }

  /** Gives all that was added, and starts again. */
  BytesInput take() throws IOException {
    BytesInput runs = mixed == null ? oneRun() : mixed.toBytes();
    mixed = null;
    firstCount = 0;
    return runs;
  }

  private BytesInput oneRun() {
    return firstCount == 0
        ? BytesInput.empty()
        : BytesInput.concat(
            BytesInput.fromUnsignedVarInt(firstCount << 1),
            BytesInput.from(
                BytesUtils.intToBytes(first), 0, BytesUtils.paddedByteCountFromBits(bitWidth)));
  }
}
