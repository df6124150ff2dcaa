package dev.lakestream.internal.limit;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * Decompresses bytes that are in memory, holding little until their size is known to be allowed.
 */
public final class Inflation {
  /** Up to this size one pass will do, and a size that the input states may be believed. */
  public static final int SMALL_BYTES = 2 << 20;

  private Inflation() {}

  /** Gives the decompressed bytes from their start, each time that it is called. */
  public interface Source {
    InputStream open() throws IOException;
  }

  /** All the bytes. Reading to the end is also what makes gzip check its checksum. */
  public static byte[] read(Source source, Limit limit) throws IOException {
    int size;
    try (InputStream in = source.open()) {
      byte[] start = in.readNBytes(SMALL_BYTES);
      if (start.length < SMALL_BYTES) {
        return start;
      }
      size = count(in, start.length, limit);
    }
    try (InputStream in = source.open()) {
      byte[] all = new byte[size];
      in.readNBytes(all, 0, size);
      return all;
    }
  }

  /** Reads to the end. The result gives the same bytes, and holds them only if they are few. */
  public static Source checked(Source source, Limit limit) throws IOException {
    try (InputStream in = source.open()) {
      byte[] start = in.readNBytes(SMALL_BYTES);
      if (start.length < SMALL_BYTES) {
        return () -> new ByteArrayInputStream(start);
      }
      count(in, start.length, limit);
      return source;
    }
  }

  private static int count(InputStream in, int before, Limit limit) throws IOException {
    byte[] scratch = new byte[8192];
    int size = before;
    for (int read = in.read(scratch); read >= 0; read = in.read(scratch)) {
      size += read;
      if (size > limit.most()) {
        throw new IOException(limit.refusal());
      }
    }
    return size;
  }
}
