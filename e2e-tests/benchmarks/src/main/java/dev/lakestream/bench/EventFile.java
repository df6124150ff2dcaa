package dev.lakestream.bench;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** The events, made beforehand and mapped off the heap, so that no case pays for making them. */
final class EventFile {
  private final ByteBuffer bytes;
  private final int[] starts;
  private final long digest;

  EventFile(Path file, int records) throws IOException {
    starts = new int[records + 1];
    long sum = 0;
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      for (int number = 0; number < records; number++) {
        byte[] event = Orders.json(number);
        out.write(event);
        starts[number + 1] = Math.addExact(starts[number], event.length);
        sum += digest(event);
      }
    }
    digest = sum;
    try (FileChannel channel = FileChannel.open(file)) {
      bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()).load();
    }
  }

  static long digest(byte[] event) {
    CRC32C checksum = new CRC32C();
    checksum.update(event);
    return checksum.getValue();
  }

  /** The sum of every event's digest. */
  long digest() {
    return digest;
  }

  long size() {
    return bytes.capacity();
  }

  byte[] get(int number) {
    byte[] event = new byte[starts[number + 1] - starts[number]];
    bytes.get(starts[number], event);
    return event;
  }
}
