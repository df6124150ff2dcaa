package dev.lakestream.internal.parquet;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;

/**
 * Reads Parquet's mix of repeated and bit-packed runs, which holds levels and dictionary ids.
 * Unlike Parquet's own decoder it gives many numbers at a call, and no run sizes an allocation.
 */
final class HybridRuns {
  private static final int GROUP = 8;
  private static final int MOST_UNPACKED = 64 * GROUP;

  private final ByteBuffer bytes;
  private final int bitWidth;
  private int[] unpacked = {};
  private int groupsLeft;

  // The next numbers: this many of one value, or of unpacked from a position on.
  private int available;
  private boolean repeats;
  private int value;
  private int position;

  /** With a width of 0 every number is 0, and there need be no bytes. */
  HybridRuns(ByteBuffer bytes, int bitWidth) {
    Damage.require(bitWidth >= 0 && bitWidth <= Integer.SIZE, "a page has an impossible bit width");
    this.bytes = bytes;
    this.bitWidth = bitWidth;
  }

  /** The next number, which stays the next. */
  int peek() {
    refill();
    return repeats ? value : unpacked[position];
  }

  /** How many of the next numbers are known to be equal: at least one, and at most the limit. */
  int countEqual(int limit) {
    int first = peek();
    int most = Math.min(limit, available);
    int count = repeats ? most : 1;
    while (count < most && unpacked[position + count] == first) {
      count++;
    }
    return count;
  }

  void skip(int count) {
    for (int left = count; left > 0; ) {
      refill();
      left -= pass(left);
    }
  }

  void read(int[] target, int count) {
    for (int done = 0; done < count; ) {
      refill();
      int from = position;
      int taken = pass(count - done);
      if (repeats) {
        Arrays.fill(target, done, done + taken, value);
      } else {
        System.arraycopy(unpacked, from, target, done, taken);
      }
      done += taken;
    }
  }

  private int pass(int most) {
    int count = Math.min(most, available);
    available -= count;
    position += count;
    return count;
  }

  private void refill() {
    while (available == 0) {
      position = 0;
      if (groupsLeft > 0) {
        unpack();
      } else {
        startRun();
      }
    }
  }

  private void startRun() {
    int header = bitWidth == 0 ? Integer.MAX_VALUE << 1 : readHeader();
    repeats = (header & 1) == 0;
    if (repeats) {
      available = header >>> 1;
      value = 0;
      for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
        value |= Byte.toUnsignedInt(bytes.get()) << shift;
      }
    } else {
      groupsLeft = header >>> 1;
    }
  }

  private int readHeader() {
    int header = 0;
    for (int shift = 0; ; shift += 7) {
      Damage.require(shift < Integer.SIZE && bytes.hasRemaining(), "a page's runs end too soon");
      byte next = bytes.get();
      header |= (next & 0x7f) << shift;
      if (next >= 0) {
        return header;
      }
    }
  }

  private void unpack() {
    int groups = Math.min(groupsLeft, MOST_UNPACKED / GROUP);
    Damage.require(groups * bitWidth <= bytes.remaining(), "a page's runs end too soon");
    if (unpacked.length == 0) {
      unpacked = new int[MOST_UNPACKED];
    }
    BytePacker packer = Packer.LITTLE_ENDIAN.newBytePacker(bitWidth);
    int start = bytes.position();
    for (int group = 0; group < groups; group++) {
      packer.unpack8Values(bytes, start + group * bitWidth, unpacked, group * GROUP);
    }
    bytes.position(start + groups * bitWidth);
    groupsLeft -= groups;
    available = groups * GROUP;
  }
}
