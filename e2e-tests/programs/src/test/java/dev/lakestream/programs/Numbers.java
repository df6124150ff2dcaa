package dev.lakestream.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The records of a fault run. Each follows from its id alone, so any of them can be made again. The
 * ids are dealt to lanes in turn, and each lane is written in order.
 */
final class Numbers {
  static final int LANES = 12;

  private Numbers() {}

  static byte[] key(long id) {
    return Long.toString(id % LANES).getBytes(UTF_8);
  }

  static byte[] value(long id) {
    return ("{\"id\":" + id + ",\"note\":\"n" + id * 7919 % 10007 + "\"}").getBytes(UTF_8);
  }

  /** How many ids exist so far. The run keeps that rising number in a file. */
  static long available(String file) {
    try {
      return Long.parseLong(Files.readString(Path.of(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
