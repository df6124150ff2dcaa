package dev.lakestream.internal.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Optional;

/** A string or byte string, in Parquet's order: by unsigned bytes. */
public final class BytesLiteral implements Comparable<BytesLiteral>, Serializable {
  private static final long serialVersionUID = 1L;

  private final byte[] bytes;

  public BytesLiteral(byte[] bytes) {
    this.bytes = bytes.clone();
  }

  /** The lowest value above all that start with this one, if there is any. */
  Optional<byte[]> endOfPrefix() {
    for (int last = bytes.length - 1; last >= 0; last--) {
      if (bytes[last] != (byte) 0xff) {
        byte[] end = Arrays.copyOf(bytes, last + 1);
        end[last]++;
        return Optional.of(end);
      }
    }
    return Optional.empty();
  }

  @Override
  public int compareTo(BytesLiteral other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof BytesLiteral that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return "'" + new String(bytes, UTF_8) + "'";
  }
}
