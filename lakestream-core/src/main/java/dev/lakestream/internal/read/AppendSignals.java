package dev.lakestream.internal.read;

import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Tells a tailing scanner which logs are worth a look. Where the store pushes news of appends, a
 * quiet log is still looked at now and then, since a notification can be missed.
 */
final class AppendSignals {
  private static final long QUIET_LOOK_MILLIS = 1000;

  // Oxia announces an append just before it can be read, so one look after a signal may find
  // nothing.
  private static final long ALERT_MILLIS = 200;

  private final Storage storage;
  private final Semaphore news = new Semaphore(0);
  private final Map<String, Subscription> subscriptions = new HashMap<>();

  private final class Subscription {
    final AtomicBoolean signalled = new AtomicBoolean(true);
    final Optional<MetadataStore.Watch> watch;
    long signalledMillis;
    long lookedMillis;

    Subscription(LogRef log) {
      watch =
          storage
              .metadata()
              .watch(
                  IndexKey.sequence(log.logId()),
                  () -> {
                    signalled.set(true);
                    wake();
                  });
    }
  }

  AppendSignals(Storage storage) {
    this.storage = storage;
  }

  /** Whether to look at the log now. If so, the caller must. */
  boolean takeSignal(String id, LogRef log) {
    Subscription subscription = subscriptions.computeIfAbsent(id, unused -> new Subscription(log));
    long now = storage.now();
    if (subscription.signalled.getAndSet(false)) {
      subscription.signalledMillis = now;
    }
    boolean due =
        subscription.watch.isEmpty()
            || now - subscription.signalledMillis < ALERT_MILLIS
            || now - subscription.lookedMillis >= QUIET_LOOK_MILLIS;
    if (due) {
      subscription.lookedMillis = now;
    }
    return due;
  }

  void forget(String id) {
    Subscription subscription = subscriptions.remove(id);
    if (subscription != null) {
      subscription.watch.ifPresent(MetadataStore.Watch::close);
    }
  }

  /** Safe from any thread. */
  void wake() {
    news.release();
  }

  void await(Duration limit) {
    try {
      if (news.tryAcquire(limit.toNanos(), TimeUnit.NANOSECONDS)) {
        news.drainPermits();
      }
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
  }
}
