package dev.lakestream.testing;

import dev.lakestream.internal.codec.base.BinaryOutput;
import dev.lakestream.internal.vector.ByteBuilder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Damage to binary forms, aimed at their lengths and counts. */
public final class Mutations {
  private static final long[] NUMBERS = {
    0,
    1,
    -1,
    2,
    127,
    128,
    255,
    65_536,
    1 << 20,
    20_000_000,
    60_000_000,
    1 << 30,
    Integer.MAX_VALUE - 8,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    1L << 32,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };

  private Mutations() {}

  /** One change, in one place. */
  public static byte[] once(byte[] valid, Random random) {
    int at = random.nextInt(valid.length + 1);
    int span = Math.min(valid.length - at, 1 + random.nextInt(random.nextBoolean() ? 4 : 40));
    return switch (random.nextInt(8)) {
      case 0 -> Arrays.copyOf(valid, at);
      case 1 -> splice(valid, at, span, new byte[0]);
      case 2 ->
          splice(
              valid, random.nextInt(valid.length + 1), 0, Arrays.copyOfRange(valid, at, at + span));
      case 3 -> splice(valid, at, varintLength(valid, at), varint(random));
      default -> inPlace(valid, random);
    };
  }

  /** Up to three changes, which together may get past a check. */
  public static byte[] several(byte[] valid, Random random) {
    byte[] damaged = valid;
    for (int left = random.nextInt(3); left >= 0; left--) {
      damaged = once(damaged, random);
    }
    return damaged;
  }

  /** One change that moves no byte, for forms that are found by their position. */
  public static byte[] inPlace(byte[] valid, Random random) {
    if (valid.length == 0) {
      return valid.clone();
    }
    int at = random.nextInt(valid.length);
    int from = random.nextInt(valid.length);
    byte[] patch =
        switch (random.nextInt(7)) {
          case 0 -> new byte[] {(byte) (valid[at] ^ (1 << random.nextInt(8)))};
          case 1 -> new byte[] {(byte) (valid[at] + random.nextInt(5) - 2)};
          case 2 -> new byte[] {(byte) random.nextInt()};
          case 3 -> varint(random);
          case 4 -> buffer(Integer.BYTES, random).putInt((int) number(random)).array();
          case 5 -> buffer(Long.BYTES, random).putLong(number(random)).array();
          default -> Arrays.copyOfRange(valid, from, from + 1 + random.nextInt(24));
        };
    byte[] damaged = valid.clone();
    System.arraycopy(patch, 0, damaged, at, Math.min(patch.length, valid.length - at));
    return damaged;
  }

  /** Damages what is inside a gzip file, and gives that a sound checksum. */
  public static Fuzz.Mutation insideGzip(Fuzz.Mutation inner) {
    return (valid, random) -> gzip(inner.apply(gunzip(valid), random));
  }

  public static byte[] gzip(byte[] content) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static byte[] gunzip(byte[] file) {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(file))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static byte[] splice(byte[] bytes, int at, int removed, byte[] inserted) {
    return ByteBuffer.allocate(bytes.length - removed + inserted.length)
        .put(bytes, 0, at)
        .put(inserted)
        .put(bytes, at + removed, bytes.length - at - removed)
        .array();
  }

  static long number(Random random) {
    return NUMBERS[random.nextInt(NUMBERS.length)];
  }

  private static ByteBuffer buffer(int size, Random random) {
    return ByteBuffer.allocate(size)
        .order(random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
  }

  /** Plain or zigzag. One in four follows the byte by which Thrift starts a long list. */
  private static byte[] varint(Random random) {
    ByteBuilder out = new ByteBuilder(11);
    if (random.nextInt(4) == 0) {
      out.write(0xf0 | (random.nextBoolean() ? 12 : 8));
    }
    BinaryOutput.varint(number(random) << random.nextInt(2), out);
    return out.toArray();
  }

  private static int varintLength(byte[] bytes, int at) {
    int end = at;
    while (end < bytes.length && bytes[end] < 0) {
      end++;
    }
    return Math.min(end + 1, bytes.length) - at;
  }
}
