package dev.lakestream.bench;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Orders that are made beforehand and mapped off the heap, so that no write pays for them. */
public final class EventFile {
  private final ByteBuffer bytes;
  private final int[] starts;

  public EventFile(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()).load();
    }
    starts =
        IntStream.iterate(0, at -> at < bytes.limit(), at -> at + Short.BYTES + bytes.getShort(at))
            .toArray();
  }

  /** Stores the first orders, each after its length. */
  public static void write(Path file, long count) throws IOException {
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file), 1 << 20))) {
      for (long number = 0; number < count; number++) {
        byte[] event = Orders.json(number);
        out.writeShort(event.length);
        out.write(event);
      }
    }
  }

  /** A new copy of an order. After the last one it starts again. */
  public byte[] get(long number) {
    int start = starts[(int) (number % starts.length)];
    byte[] event = new byte[bytes.getShort(start)];
    bytes.get(start + Short.BYTES, event);
    return event;
  }
}
