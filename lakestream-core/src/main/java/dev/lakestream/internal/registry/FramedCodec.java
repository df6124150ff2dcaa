package dev.lakestream.internal.registry;

import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values in a registry's framing: a zero, the schema's id in four bytes and, for Protobuf, the path
 * to the message as a count and indexes in zigzag varints.
 */
public final class FramedCodec implements RowCodec {
  private static final int ID_END = 5;
  private static final List<Integer> FIRST_MESSAGE = List.of(0);

  private final RowCodec payload;
  private final int id;
  private final @Nullable String message;
  private final byte[] frame;

  /** The same with the path in full, where {@link #frame} has the first message's single zero. */
  private final byte[] longFrame;

  /** {@code message} is null, and {@code indexes} empty, unless the schema is Protobuf's. */
  FramedCodec(RowCodec payload, int id, @Nullable String message, List<Integer> indexes) {
    this.payload = payload;
    this.id = id;
    this.message = message;
    this.longFrame = frame(id, indexes);
    this.frame =
        indexes.equals(FIRST_MESSAGE) ? Arrays.copyOf(frame(id, List.of()), ID_END + 1) : longFrame;
  }

  /**
   * The schema id of a value.
   *
   * @throws BadRecordException if it is not framed
   */
  public static int idOf(byte[] data, int start, int length) {
    if (length < ID_END || data[start] != 0) {
      throw new BadRecordException(
          "it lacks the schema registry's framing, a zero byte and a 4-byte schema id");
    }
    return ByteBuffer.wrap(data).getInt(start + 1);
  }

  @Override
  public void decode(byte[] data, int start, int length, StructVector rows) {
    int found = idOf(data, start, length);
    if (found != id) {
      throw new BadRecordException("its schema id is " + found + ", not " + id);
    }
    byte[] used = startsWith(frame, data, start, length) ? frame : longFrame;
    if (!startsWith(used, data, start, length)) {
      throw new BadRecordException(
          "its message indexes do not name " + message + " in schema id " + id);
    }
    payload.decode(data, start + used.length, length - used.length, rows);
  }

  @Override
  public void encode(StructVector rows, int row, ByteBuilder out) {
    int size = out.size();
    out.write(frame);
    try {
      payload.encode(rows, row, out);
    } catch (BadRecordException e) {
      out.setSize(size);
      throw e;
    }
  }

  private static boolean startsWith(byte[] prefix, byte[] data, int start, int length) {
    return length >= prefix.length
        && Arrays.equals(prefix, 0, prefix.length, data, start, start + prefix.length);
  }

  private static byte[] frame(int id, List<Integer> indexes) {
    ByteBuilder out = new ByteBuilder(16);
    out.write(ByteBuffer.allocate(ID_END).putInt(1, id).array());
    if (!indexes.isEmpty()) {
      writeZigzag(indexes.size(), out);
      indexes.forEach(index -> writeZigzag(index, out));
    }
    return out.toArray();
  }

  private static void writeZigzag(int notNegative, ByteBuilder out) {
    int rest = notNegative << 1;
    for (; rest > 0x7f; rest >>>= 7) {
      out.write(rest | 0x80);
    }
    out.write(rest);
  }
}
