package dev.lakestream.flink.internal.sink;

import dev.lakestream.api.Header;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.WalWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * A subtask's writers: one for each stream and lane that has had a record since the last
 * checkpoint.
 *
 * <p>A writer bounds its own memory, but their number has no bound. So each is charged for all that
 * it was given, and when those beside the busiest exceed a budget, the largest are finished early.
 * A stream may thus have several transactions in one checkpoint.
 */
final class StreamWriters implements Outlet, AutoCloseable {
  private static final long BUDGET_BYTES = 32 << 20;
  private static final int BYTES_PER_WRITER = 2048;
  private static final int BYTES_PER_PARTITION = 40;
  private static final int BYTES_PER_BATCH = 512;
  private static final int BYTES_PER_RECORD = 16;

  private final Storage storage;
  private final Protocol protocol;
  private final @Nullable Duration flushInterval;
  private final UUID lineage;
  private final Counter recordsSent;
  private final Counter bytesSent;
  private final SideBySide sideBySide = new SideBySide();
  private final Map<Slot, Open> open = new LinkedHashMap<>();
  private final List<PreparedCommit> prepared = new ArrayList<>();
  private long nextSequence;
  private long totalCharge;
  private long largestCharge;
  private @Nullable Open lastUsed;
  private volatile long lastSendMillis;

  private record Slot(StreamRef stream, int lane) {}

  private static final class Open {
    final Slot slot;
    final RecordWriter writer;
    StreamDescriptor stream;
    long charge;
    long records;
    Optional<PreparedCommit> commit = Optional.empty();

    Open(Slot slot, StreamDescriptor stream, RecordWriter writer) {
      this.slot = slot;
      this.stream = stream;
      this.writer = writer;
    }
  }

  StreamWriters(
      Storage storage,
      Protocol protocol,
      @Nullable Duration flushInterval,
      WriterState start,
      SinkWriterMetricGroup metrics) {
    this.storage = storage;
    this.protocol = protocol;
    this.flushInterval = flushInterval;
    this.lineage = start.lineage();
    this.nextSequence = start.nextSequence();
    // Flink shows the same counters as numRecordsOut and numBytesOut.
    this.recordsSent = metrics.getNumRecordsSendCounter();
    this.bytesSent = metrics.getNumBytesSendCounter();
    metrics.setCurrentSendTimeGauge(() -> lastSendMillis);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // only a short cut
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
    Open target =
        lastUsed != null && lastUsed.stream == stream && lastUsed.slot.lane() == lane
            ? lastUsed
            : writerOf(stream, lane);
    lastUsed = target;
    target.writer.append(partition, timestampMillis, key, keyLength, value, valueLength, headers);
    long bytes = (long) keyLength + valueLength;
    for (int i = 0; i < headers.size(); i++) {
      byte[] headerValue = headers.get(i).value();
      bytes += headers.get(i).key().length() + (headerValue == null ? 0 : headerValue.length);
    }
    recordsSent.inc();
    bytesSent.inc(bytes);
    boolean mayStartBatch = target.records++ < stream.partitionCount();
    charge(target, bytes + (mayStartBatch ? BYTES_PER_BATCH : BYTES_PER_RECORD));
    if (totalCharge - largestCharge > BUDGET_BYTES) {
      finishLargest();
    }
  }

  private Open writerOf(StreamDescriptor stream, int lane) {
    Slot slot = new Slot(stream.ref(), lane);
    Open found = open.get(slot);
    if (found != null) {
      if (found.stream.equals(stream)) {
        found.stream = stream;
        return found;
      }
      // Its records must be in their partitions' order before those of its successor.
      finish(List.of(found));
    }
    Open opened = new Open(slot, stream, newWriter(stream));
    open.put(slot, opened);
    charge(opened, BYTES_PER_WRITER + (long) BYTES_PER_PARTITION * stream.partitionCount());
    return opened;
  }

  private RecordWriter newWriter(StreamDescriptor stream) {
    if (protocol != Protocol.DIRECT) {
      return new StagedWriter(storage, stream, lineage, nextSequence++);
    }
    WalWriter writer = WalWriter.direct(storage, stream, flushInterval);
    writer.reportSendTimes(millis -> lastSendMillis = millis);
    return writer;
  }

  private void charge(Open target, long bytes) {
    target.charge += bytes;
    totalCharge += bytes;
    largestCharge = Math.max(largestCharge, target.charge);
  }

  private void finishLargest() {
    List<Open> bySize = new ArrayList<>(open.values());
    bySize.sort(Comparator.<Open>comparingLong(writer -> writer.charge).reversed());
    int end = 1;
    for (long left = totalCharge - largestCharge; left > BUDGET_BYTES / 2; end++) {
      left -= bySize.get(end).charge;
    }
    finish(bySize.subList(1, end));
  }

  /** Makes every record durable, and ends the transactions. */
  void finishAll() {
    finish(List.copyOf(open.values()));
  }

  private void finish(List<Open> writers) {
    sideBySide.forEach(writers, this::store);
    for (Open finished : writers) {
      finished.commit.ifPresent(prepared::add);
      finished.writer.close();
      open.remove(finished.slot);
      totalCharge -= finished.charge;
    }
    largestCharge = open.values().stream().mapToLong(writer -> writer.charge).max().orElse(0);
    lastUsed = null;
  }

  private void store(Open target) {
    if (target.writer instanceof StagedWriter staged) {
      long began = storage.now();
      target.commit = staged.prepare();
      lastSendMillis = storage.now() - began;
    } else {
      target.writer.flush();
    }
  }

  /** The transactions that have ended since the last call, each stream's oldest first. */
  List<PreparedCommit> takePrepared() {
    List<PreparedCommit> taken = List.copyOf(prepared);
    prepared.clear();
    return taken;
  }

  /** After {@link #finishAll}, the number that parts ended transactions from those to come. */
  long nextSequence() {
    return nextSequence;
  }

  /** Discards what has not been finished. */
  @Override
  public void close() {
    sideBySide.close();
    open.values().forEach(unfinished -> unfinished.writer.close());
  }
}
