package dev.lakestream.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.Header;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.Position;
import dev.lakestream.internal.catalog.Attachment;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.WalProfiles;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Batches records into WAL objects, with several uploads in flight. Safe from any thread. */
public final class WalWriter implements RecordWriter {
  private static final Duration COST_FLUSH_INTERVAL = Duration.ofMillis(250);
  private static final Duration LATENCY_FLUSH_INTERVAL = Duration.ofMillis(5);

  private static final int MAX_OBJECTS_IN_FLIGHT = 4;
  private static final long MAX_BYTES_IN_FLIGHT =
      (long) MAX_OBJECTS_IN_FLIGHT * ObjectBuffer.OBJECT_BYTES;
  private static final long LAST_TIMESTAMP =
      Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

  private final Storage storage;
  private final StreamDescriptor stream;
  private final Destination destination;
  private final @Nullable Supplier<Duration> flushInterval;
  private final ObjectBuffer buffer;
  private final @Nullable PrimaryKeyRouter primaryKeys;

  private int stickyPartition;
  private long sealedObjects;
  // Each one's size, by its number.
  private final NavigableMap<Long, Long> objectsInFlight = new TreeMap<>();
  private LongConsumer sendTimes = millis -> {};
  private boolean sealIsDue;
  private @Nullable Future<?> timer;
  private @Nullable RuntimeException failure;

  /**
   * A writer whose records become visible at each flush, and within the interval without one.
   *
   * @param flushInterval null for the one that suits the stream's profile at the time
   */
  public static WalWriter direct(
      Storage storage, StreamDescriptor stream, @Nullable Duration flushInterval) {
    Attachment attachment = stream.attachment();
    Destination destination =
        attachment == null
            ? new DirectDestination(storage, stream)
            : new AttachedDestination(storage, stream, attachment);
    return new WalWriter(
        storage,
        stream,
        destination,
        () -> flushInterval != null ? flushInterval : suitedInterval(storage, stream));
  }

  private static Duration suitedInterval(Storage storage, StreamDescriptor stream) {
    return WalProfiles.seemsLatency(storage, stream) ? LATENCY_FLUSH_INTERVAL : COST_FLUSH_INTERVAL;
  }

  public WalWriter(
      Storage storage,
      StreamDescriptor stream,
      Destination destination,
      @Nullable Supplier<Duration> flushInterval) {
    this.storage = storage;
    this.stream = stream;
    this.destination = destination;
    this.flushInterval = flushInterval;
    this.buffer = new ObjectBuffer(stream);
    this.primaryKeys = stream.primaryKey().isEmpty() ? null : new PrimaryKeyRouter(stream);
    this.stickyPartition = Math.floorMod(storage.ids().get().hashCode(), stream.partitionCount());
  }

  /** Tells, on some other thread, how many milliseconds each object took from seal to durable. */
  public synchronized void reportSendTimes(LongConsumer listener) {
    sendTimes = listener;
  }

  @Override
  public synchronized void append(
      int partition,
      long timestampMillis,
      byte @Nullable [] key,
      int keyLength,
      byte @Nullable [] value,
      int valueLength,
      List<Header> headers) {
    buffer(partition, timestampMillis, key, keyLength, value, valueLength, headers);
  }

  /**
   * Appends, and tells where the record landed once it is visible. For a direct writer only.
   *
   * @param callbacks completes the future, so that what waits on it cannot hold up the writer
   */
  public synchronized CompletableFuture<Position> appendAcknowledged(
      int partition,
      long timestampMillis,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers,
      Executor callbacks) {
    PendingSection section =
        buffer(
            partition,
            timestampMillis,
            key,
            key == null ? 0 : key.length,
            value,
            value == null ? 0 : value.length,
            headers);
    if (section.acknowledged == null) {
      section.baseOffset = new CompletableFuture<>();
      section.acknowledged = section.baseOffset.whenCompleteAsync((offset, error) -> {}, callbacks);
    }
    int chosen = section.log.partition();
    int place = section.recordCount - 1;
    return section.acknowledged.thenApply(baseOffset -> new Position(chosen, baseOffset + place));
  }

  private PendingSection buffer(
      int partition,
      long timestampMillis,
      byte @Nullable [] key,
      int keyLength,
      byte @Nullable [] value,
      int valueLength,
      List<Header> headers) {
    if (primaryKeys != null && key == null) {
      byte[] derived = primaryKeys.keyOf(value, valueLength);
      return buffer(
          partition, timestampMillis, derived, derived.length, value, valueLength, headers);
    }
    checkRecord(timestampMillis, (long) keyLength + valueLength, headers);
    checkHealthy();
    while (buffer.isFull()) {
      sealOrWait();
    }
    boolean startsObject = buffer.isEmpty();
    PendingSection section =
        buffer.append(
            choose(partition, key, keyLength),
            timestampMillis,
            key,
            keyLength,
            value,
            valueLength,
            headers);
    if (startsObject && flushInterval != null) {
      long object = sealedObjects;
      timer =
          storage
              .executor()
              .schedule(
                  () -> onTimer(object), flushInterval.get().toMillis(), TimeUnit.MILLISECONDS);
    }
    return section;
  }

  private int choose(int partition, byte @Nullable [] key, int keyLength) {
    if (primaryKeys != null) {
      return primaryKeys.partition(partition, requireNonNull(key), keyLength);
    }
    if (partition != ANY_PARTITION) {
      return partition;
    }
    return key == null
        ? stickyPartition
        : KeyPartitioner.partition(key, keyLength, stream.partitionCount());
  }

  private void checkRecord(long timestampMillis, long keyAndValueBytes, List<Header> headers) {
    long bytes = keyAndValueBytes;
    for (int i = 0; i < headers.size(); i++) {
      byte[] value = headers.get(i).value();
      bytes += 2 + headers.get(i).key().getBytes(UTF_8).length + (value == null ? 0 : value.length);
    }
    if (bytes > Limit.RECORD_BYTES.most() || headers.size() > Limit.RECORD_HEADERS.most()) {
      String action = "write a record of " + bytes + " bytes to stream " + stream.id();
      Limit.RECORD_BYTES.check(bytes, action);
      Limit.RECORD_HEADERS.check(headers.size(), action);
    }
    if (timestampMillis < 0 || timestampMillis > LAST_TIMESTAMP) {
      throw INVALID.error(
          "Cannot write a record with timestamp %d to stream %s. Give milliseconds since 1970, up to the year 9999.",
          timestampMillis, stream.id());
    }
  }

  @Override
  public synchronized void flush() {
    long until = startFlush();
    awaitUntil(() -> objectsInFlight.headMap(until).isEmpty());
  }

  /** Sends all that was appended on its way, and returns how many objects there have been. */
  public synchronized long startFlush() {
    checkHealthy();
    // Only what was appended before this call: other threads may keep the writer busy for ever.
    long until = buffer.isEmpty() ? sealedObjects : sealedObjects + 1;
    while (sealedObjects < until) {
      sealOrWait();
    }
    return until;
  }

  @Override
  public synchronized void close() {
    fail(new IllegalStateException("The writer of stream " + stream.id() + " is closed"));
  }

  private void sealOrWait() {
    long object = sealedObjects;
    awaitUntil(() -> hasRoom() || sealedObjects != object);
    if (sealedObjects == object) {
      seal();
    }
    checkHealthy();
  }

  private boolean hasRoom() {
    return objectsInFlight.size() < MAX_OBJECTS_IN_FLIGHT
        && objectsInFlight.values().stream().mapToLong(Long::longValue).sum() < MAX_BYTES_IN_FLIGHT;
  }

  private void awaitUntil(BooleanSupplier condition) {
    try {
      Waits.until(this, () -> failure != null || condition.getAsBoolean());
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
    checkHealthy();
  }

  private synchronized void onTimer(long object) {
    if (object == sealedObjects) {
      sealIsDue = true;
      sealIfDue();
    }
  }

  /**
   * Runs on the executor, so it must not wait for room: the next finished upload calls it again.
   */
  private void sealIfDue() {
    if (sealIsDue && failure == null && hasRoom()) {
      seal();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // onStored gets the outcome
  private void seal() {
    cancelTimer();
    long object = sealedObjects++;
    stickyPartition = (stickyPartition + 1) % stream.partitionCount();
    List<PendingSection> sections = List.of();
    try {
      sections = buffer.seal();
      objectsInFlight.put(object, sizeOf(sections));
      List<PendingSection> sealed = sections;
      LongConsumer listener = sendTimes;
      long began = storage.now();
      destination
          .submit(sealed)
          .thenRun(() -> listener.accept(storage.now() - began))
          .whenComplete((stored, error) -> onStored(object, sealed, error));
    } catch (RuntimeException | Error e) {
      // On the timer's thread nobody else would learn that these records are gone.
      onStored(object, sections, e);
    }
  }

  private synchronized void onStored(
      long object, List<PendingSection> sections, @Nullable Throwable error) {
    objectsInFlight.remove(object);
    if (error != null) {
      failAcknowledgements(sections, Futures.unwrap(error));
      fail(Futures.unwrap(error));
    }
    sealIfDue();
    notifyAll();
  }

  private static long sizeOf(List<PendingSection> sections) {
    return sections.stream()
        .flatMap(section -> section.entries.stream())
        .mapToLong(entry -> entry.payload().length)
        .sum();
  }

  private void fail(RuntimeException cause) {
    if (failure == null) {
      failure = cause;
      cancelTimer();
      notifyAll();
      failAcknowledgements(buffer.discard(), cause);
    }
  }

  private static void failAcknowledgements(List<PendingSection> sections, RuntimeException cause) {
    for (PendingSection section : sections) {
      if (section.baseOffset != null) {
        section.baseOffset.completeExceptionally(cause);
      }
    }
  }

  private void cancelTimer() {
    sealIsDue = false;
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  private void checkHealthy() {
    if (failure instanceof LakestreamException known) {
      throw known.kind().error(known, "%s", known.getMessage());
    }
    if (failure != null) {
      throw new IllegalStateException(failure.getMessage(), failure);
    }
  }
}
