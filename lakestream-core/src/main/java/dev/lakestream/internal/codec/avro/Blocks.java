package dev.lakestream.internal.codec.avro;

import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.limit.Limit;

/**
 * The blocks that arrays and maps are written in. A count is never trusted: items are read until
 * the bytes run out, and those that take no bytes, such as nulls, are limited for each record.
 */
final class Blocks {
  private static final int MAX_EMPTY_ITEMS = Limit.AVRO_EMPTY_ITEMS.most();

  private int emptyItems;

  void startRecord() {
    emptyItems = 0;
  }

  /** The number of items in the next block; 0 ends the array or map. */
  static long readCount(BinaryInput in) {
    long count = in.zigzag();
    if (count >= 0) {
      return count;
    }
    // A negative count is followed by the block's size, for readers that skip it.
    long size = in.zigzag();
    if (count == Long.MIN_VALUE || size < 0 || size > in.remaining()) {
      throw new Misfit("a block claims " + size + " bytes, where " + in.remaining() + " are left");
    }
    return -count;
  }

  void countItem(int bytes) {
    if (bytes == 0 && ++emptyItems > MAX_EMPTY_ITEMS) {
      throw new Misfit(Limit.AVRO_EMPTY_ITEMS.refusal());
    }
  }
}
