package dev.lakestream.internal.store.cloud;

import java.io.ByteArrayOutputStream;

/** Collects bytes, and hands them on without a copy. */
final class Bytes extends ByteArrayOutputStream {
  Bytes(int capacity) {
    super(capacity);
  }

  /** Its first {@link #size} bytes count. */
  byte[] array() {
    return buf;
  }

  byte[] exactArray() {
    return count == buf.length ? buf : toByteArray();
  }
}
