package dev.lakestream.flink.internal.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.jspecify.annotations.Nullable;

/**
 * Holds records back, and passes on only the last of each key and stream. It keeps copies of their
 * bytes, so it does not matter that Flink reuses rows.
 */
final class UpsertBuffer implements Outlet {
  private final SinkConfig.Buffering limits;
  private final ProcessingTimeService time;
  private final Outlet next;
  private final Map<Slot, Change> changes = new LinkedHashMap<>();
  private @Nullable Future<?> timer;

  private record Slot(StreamId stream, ByteBuffer key) {}

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Change(
      StreamDescriptor stream,
      int lane,
      int partition,
      long timestampMillis,
      byte[] key,
      byte @Nullable [] value,
      List<Header> headers) {}

  UpsertBuffer(SinkConfig.Buffering limits, ProcessingTimeService time, Outlet next) {
    this.limits = limits;
    this.time = time;
    this.next = next;
  }

  @Override
  @SuppressWarnings("NullAway") // javac 17 hides that a compiled Header takes a null value
  public void append(
      StreamDescriptor stream,
      int lane,
      int partition,
      long timestampMillis,
      byte @Nullable [] key,
      int keyLength,
      byte @Nullable [] value,
      int valueLength,
      List<Header> headers) {
    if (key == null) {
      throw INVALID.error(
          "Cannot write a change to stream %s: its key is null. Give each row a key.", stream.id());
    }
    if (changes.isEmpty()) {
      long due = time.getCurrentProcessingTime() + limits.interval().toMillis();
      timer = time.registerTimer(due, now -> flush());
    }
    byte[] ownKey = Arrays.copyOf(key, keyLength);
    Slot slot = new Slot(stream.id(), ByteBuffer.wrap(ownKey));
    // Removing it first keeps the records in the order of their last changes.
    changes.remove(slot);
    changes.put(
        slot,
        new Change(
            stream,
            lane,
            partition,
            timestampMillis,
            ownKey,
            Outlet.copy(value, valueLength),
            headers.stream()
                .map(header -> new Header(header.key(), cloneOrNull(header.value())))
                .toList()));
    if (changes.size() >= limits.maxRows()) {
      flush();
    }
  }

  void flush() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
    for (Change change : changes.values()) {
      byte[] value = change.value();
      next.append(
          change.stream(),
          change.lane(),
          change.partition(),
          change.timestampMillis(),
          change.key(),
          change.key().length,
          value,
          value == null ? 0 : value.length,
          change.headers());
    }
    changes.clear();
  }

  private static byte @Nullable [] cloneOrNull(byte @Nullable [] bytes) {
    return bytes == null ? null : bytes.clone();
  }
}
