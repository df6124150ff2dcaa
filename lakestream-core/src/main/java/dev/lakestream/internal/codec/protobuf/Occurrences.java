package dev.lakestream.internal.codec.protobuf;

import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.Misfit;
import java.util.Arrays;

/**
 * Where the fields of the messages that are being read lie in a record.
 *
 * <p>Fields come in any order and any number of times, and vectors can only be appended to. So a
 * message is scanned first, which chains each field's occurrences, and is then read field by field.
 * The chains live in one stack of ints; an occurrence is its place in the stack.
 */
final class Occurrences {
  /** No occurrence. Reading it gives a type's zero. */
  static final int NONE = 0;

  private static final int MAX_KEPT_INTS = 1 << 16;
  private static final byte[] ZEROS = new byte[Long.BYTES];
  private static final int START = 0;
  private static final int END = 1;
  private static final int NEXT = 2;
  private static final int WIRE_TYPE = 3;
  private static final int OCCURRENCE_INTS = 4;

  private final BinaryInput in = new BinaryInput();
  private final BinaryInput zero = new BinaryInput();
  private int[] stack = new int[256];
  private int top;

  /** Begins a record, and returns the one occurrence of its message. */
  int start(byte[] data, int start, int length) {
    stack = stack.length > MAX_KEPT_INTS ? new int[256] : stack;
    in.reset(data, start, length);
    top = NONE + 1;
    return add(start, start + length, Tags.DELIMITED);
  }

  /** Scans these occurrences of a message, which merge into one. Returns a frame to release. */
  int scan(ProtoMessage message, int first, int last) {
    int frame = push(2 * message.fields().size() + message.oneofCount());
    for (int part = first; part != NONE; part = after(part, last)) {
      in.seek(stack[part + START], stack[part + END]);
      while (in.remaining() > 0) {
        scanField(message, frame);
      }
    }
    return frame;
  }

  void release(int frame) {
    top = frame;
  }

  int first(int frame, int field) {
    return stack[frame + 2 * field];
  }

  int last(int frame, int field) {
    return stack[frame + 2 * field + 1];
  }

  /** The next one of the same field, unless this is {@code last}. */
  int after(int occurrence, int last) {
    return occurrence == last ? NONE : stack[occurrence + NEXT];
  }

  int wireType(int occurrence) {
    return stack[occurrence + WIRE_TYPE];
  }

  /** The bytes of a value, without its tag or length. They last until the next call or scan. */
  BinaryInput open(int occurrence, int wireType) {
    if (occurrence == NONE) {
      zero.reset(ZEROS, 0, wireType == Tags.DELIMITED ? 0 : ZEROS.length);
      return zero;
    }
    in.seek(stack[occurrence + START], stack[occurrence + END]);
    return in;
  }

  private void scanField(ProtoMessage message, int frame) {
    int tag = readTag();
    int index = message.indexOf(tag >>> 3);
    int wireType = tag & 7;
    if (index < 0) {
      try {
        passValue(tag, 1);
      } catch (Misfit misfit) {
        throw misfit.inField("#" + (tag >>> 3));
      }
      return;
    }
    ProtoField field = message.fields().get(index);
    try {
      checkWireType(field, wireType);
      long bounds = passValue(tag, 1);
      if (field.oneof() != ProtoField.NO_ONEOF) {
        choose(frame, frame + 2 * message.fields().size() + field.oneof(), index);
      }
      link(frame + 2 * index, add((int) (bounds >>> 32), (int) bounds, wireType));
    } catch (Misfit misfit) {
      throw misfit.inField(field.name());
    }
  }

  /** Libraries take such a field for an unknown one, which here would hide its value. */
  private static void checkWireType(ProtoField field, int wireType) {
    int declared = field.type().wireType();
    boolean packed = wireType == Tags.DELIMITED && field.isRepeated() && Tags.isPackable(declared);
    if (wireType != declared && !packed) {
      throw new Misfit("it has wire type " + wireType + ", where its type has " + declared);
    }
  }

  /** A member of a oneof clears the member before it. */
  private void choose(int frame, int slot, int index) {
    int earlier = stack[slot] - 1;
    if (earlier >= 0 && earlier != index) {
      stack[frame + 2 * earlier] = NONE;
      stack[frame + 2 * earlier + 1] = NONE;
    }
    stack[slot] = index + 1;
  }

  private void link(int chain, int occurrence) {
    stack[stack[chain] == NONE ? chain : stack[chain + 1] + NEXT] = occurrence;
    stack[chain + 1] = occurrence;
  }

  private int readTag() {
    long tag = in.varint();
    if (tag >>> 3 == 0 || tag >>> 3 > Tags.MAX_NUMBER) {
      throw new Misfit(
          "no field can have the number "
              + (tag >>> 3)
              + "; is the record framed, or not Protobuf?");
    }
    return (int) tag;
  }

  /** Returns where the value starts, in the high half, and where it ends. */
  private long passValue(int tag, int depth) {
    int start = in.position();
    switch (tag & 7) {
      case Tags.VARINT -> in.varint();
      case Tags.FIXED64 -> in.take(Long.BYTES);
      case Tags.FIXED32 -> in.take(Integer.BYTES);
      case Tags.DELIMITED -> start = in.take(in.varint());
      case Tags.START_GROUP -> {
        return (long) start << 32 | passGroup(tag >>> 3, depth);
      }
      default -> throw new Misfit("no value starts with wire type " + (tag & 7));
    }
    return (long) start << 32 | in.position();
  }

  /** Returns where its end tag starts. */
  private int passGroup(int number, int depth) {
    Tags.checkDepth(depth);
    while (true) {
      int end = in.position();
      int tag = readTag();
      if (tag == (number << 3 | Tags.END_GROUP)) {
        return end;
      }
      passValue(tag, depth + 1);
    }
  }

  private int add(int start, int end, int wireType) {
    int occurrence = push(OCCURRENCE_INTS);
    stack[occurrence + START] = start;
    stack[occurrence + END] = end;
    stack[occurrence + WIRE_TYPE] = wireType;
    return occurrence;
  }

  private int push(int ints) {
    if (top + ints > stack.length) {
      stack = Arrays.copyOf(stack, Math.max(top + ints, 2 * stack.length));
    }
    Arrays.fill(stack, top, top + ints, NONE);
    top += ints;
    return top - ints;
  }
}
