package dev.lakestream.internal.store;

import dev.lakestream.api.LakestreamException;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * State that an engine stores for us, followed by a CRC32C. The engine need keep no checksum, and a
 * wrong offset in restored state would skip records.
 */
public final class CheckedState {
  private CheckedState() {}

  /** Reads all that the state's writer wrote. */
  public interface Reader<T> {
    T read(DataInput in) throws IOException;
  }

  public static byte[] seal(byte[] state) {
    return ByteBuffer.allocate(state.length + Integer.BYTES)
        .put(state)
        .putInt(checksum(state, state.length))
        .array();
  }

  /** The engine keeps the {@code version}. {@code what} names the state in errors. */
  public static <T> T read(
      int version, int newestKnown, byte[] sealed, String what, Reader<T> reader) {
    StoredJson.checkVersion(version, newestKnown, what);
    int length = sealed.length - Integer.BYTES;
    try {
      SelfChecking.require(
          length >= 0 && ByteBuffer.wrap(sealed).getInt(length) == checksum(sealed, length),
          "it fails its checksum");
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(sealed, 0, length));
      T state = reader.read(in);
      SelfChecking.require(in.available() == 0, "it has bytes after its end");
      return state;
    } catch (IOException | RuntimeException e) {
      throw LakestreamException.Kind.CORRUPT.error(
          e,
          "Cannot restore %s: it is damaged. Restore from another checkpoint or savepoint.",
          what);
    }
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
