package dev.lakestream.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.vector.ByteBuilder;

/** Writes the fields of one protobuf message. */
final class ProtoWriter {
  private final ByteBuilder out = new ByteBuilder(128);

  ProtoWriter number(int field, long value) {
    varint(field << 3 | ProtoReader.VARINT);
    varint(value);
    return this;
  }

  ProtoWriter bytes(int field, byte[] value) {
    varint(field << 3 | ProtoReader.DELIMITED);
    varint(value.length);
    out.write(value);
    return this;
  }

  ProtoWriter string(int field, String value) {
    return bytes(field, value.getBytes(UTF_8));
  }

  byte[] toBytes() {
    return out.toArray();
  }

  private void varint(long value) {
    while ((value & ~0x7FL) != 0) {
      out.write((int) value | 0x80);
      value >>>= 7;
    }
    out.write((int) value);
  }
}
