package dev.lakestream.e2e.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamReader;
import dev.lakestream.api.StreamRecord;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Reads a stream into a file for the checker, with a line for each record: partition, offset, key
 * and value. After a failure it goes on from the reader's positions, as an application would.
 */
final class Dump implements AutoCloseable {
  final Path file;

  private final Lake lake;
  private final StreamId stream;
  private final OutputStream out;

  /** When a record was first seen that had that timestamp or a later one. */
  private final NavigableMap<Long, Long> sightings = new ConcurrentSkipListMap<>(Map.of(0L, 0L));

  private final AtomicLong records = new AtomicLong();

  private StreamReader reader;
  private Map<Integer, Long> positions;
  private volatile boolean closed;

  Dump(Lake lake, StreamId stream, Path file) throws IOException {
    this.lake = lake;
    this.stream = stream;
    this.file = file;
    out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16);
    reader = lake.streams.openReader(stream);
    positions = reader.positions();
  }

  /** All that the stream holds now. */
  static Path ofAll(Lake lake, StreamId stream, Path file) throws IOException {
    try (Dump dump = new Dump(lake, stream, file)) {
      dump.catchUp(Duration.ZERO);
    }
    return file;
  }

  /** Reads until nothing has come for that long. */
  synchronized void catchUp(Duration quiet) throws IOException {
    boolean hasMore = true;
    while (hasMore && !closed) {
      hasMore = readSome(quiet);
    }
  }

  long records() {
    return records.get();
  }

  /** When it first saw a record that was written at that time or later. */
  OptionalLong firstSightOf(long writtenMillis) {
    Map.Entry<Long, Long> sighting = sightings.ceilingEntry(writtenMillis);
    return sighting == null ? OptionalLong.empty() : OptionalLong.of(sighting.getValue());
  }

  @Override
  public void close() throws IOException {
    closed = true;
    synchronized (this) {
      try (out) {
        closeReader();
      }
    }
  }

  private boolean readSome(Duration timeout) throws IOException {
    if (reader == null) {
      reader = lake.streams.openReader(stream, positions);
    }
    List<StreamRecord> batch;
    try {
      batch = reader.poll(timeout);
    } catch (RuntimeException e) {
      positions = reader.positions();
      closeReader();
      throw e;
    }
    long newest = 0;
    for (StreamRecord record : batch) {
      byte[] key = record.key();
      String keyText = key == null ? "" : new String(key, UTF_8);
      out.write(
          (record.partition() + "\t" + record.offset() + "\t" + keyText + "\t").getBytes(UTF_8));
      out.write(record.value());
      out.write('\n');
      newest = Math.max(newest, record.timestampMillis());
    }
    if (newest > sightings.lastKey()) {
      sightings.put(newest, System.currentTimeMillis());
    }
    records.addAndGet(batch.size());
    return !batch.isEmpty();
  }

  private void closeReader() {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
