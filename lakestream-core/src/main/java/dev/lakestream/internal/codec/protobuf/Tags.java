package dev.lakestream.internal.codec.protobuf;

import dev.lakestream.internal.codec.base.BinaryOutput;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.vector.ByteBuilder;

/** Protobuf's wire types, and what is written around a field's value. */
final class Tags {
  static final int VARINT = 0;
  static final int FIXED64 = 1;
  static final int DELIMITED = 2;
  static final int START_GROUP = 3;
  static final int END_GROUP = 4;
  static final int FIXED32 = 5;
  static final int MAX_NUMBER = (1 << 29) - 1;

  /** How deep values may nest where no schema bounds them. */
  private static final int MAX_DEPTH = Limit.PROTOBUF_DEPTH.most();

  private Tags() {}

  static boolean isPackable(int wireType) {
    return wireType != DELIMITED && wireType != START_GROUP;
  }

  static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new Misfit(Limit.PROTOBUF_DEPTH.refusal());
    }
  }

  /** Writes what precedes a value, and returns where the value starts. */
  static int open(int number, int wireType, ByteBuilder out) {
    BinaryOutput.varint((long) number << 3 | wireType, out);
    if (wireType == DELIMITED) {
      out.write(0);
    }
    return out.size();
  }

  /** Ends the value. Its length was given one byte, so a longer one moves it. */
  static void close(int number, int wireType, int start, ByteBuilder out) {
    int length = out.size() - start;
    if (wireType == START_GROUP) {
      open(number, END_GROUP, out);
    } else if (wireType == DELIMITED && length < 0x80) {
      out.array()[start - 1] = (byte) length;
    } else if (wireType == DELIMITED) {
      int extra = (Integer.SIZE - 1 - Integer.numberOfLeadingZeros(length)) / 7;
      byte[] bytes = out.reserve(extra);
      System.arraycopy(bytes, start, bytes, start + extra, length);
      for (int i = 0; i <= extra; i++) {
        bytes[start - 1 + i] = (byte) ((length >>> (7 * i) & 0x7f) | (i < extra ? 0x80 : 0));
      }
      out.setSize(start + extra + length);
    }
  }
}
