package dev.lakestream.internal.read.scan;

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
  // Oxia announces an append just before it can be read, so a look after a signal may find nothing.
  // Each look is followed by a pause twice as long as the last.
  private static final long PAUSE_AFTER_SIGNAL_MILLIS = 20;
  private static final long PAUSE_AFTER_RECORDS_MILLIS = 1000;
  private static final long LONGEST_PAUSE_MILLIS = 10_000;

  // The logs of one object are announced one by one, and should be looked at together.
  private static final long GATHER_MILLIS = 5;

  // For a log whose last record came through a ledger. Nothing is gathered for it.
  private static final long HURRIED_PAUSE_AFTER_SIGNAL_MILLIS = 1;
  private static final long HURRIED_PAUSE_AFTER_RECORDS_MILLIS = 200;

  private final Storage storage;
  private final Semaphore news = new Semaphore(0);
  private final AtomicBoolean announced = new AtomicBoolean();
  private final Map<String, Subscription> subscriptions = new HashMap<>();

  private final class Subscription {
    final AtomicBoolean signalled = new AtomicBoolean(true);
    final Optional<MetadataStore.Watch> watch;
    volatile boolean isHurried;
    long pauseMillis;
    long lookedMillis;

    Subscription(LogRef log) {
      watch =
          storage
              .metadata()
              .watch(
                  IndexKey.sequence(log.logId()),
                  () -> {
                    signalled.set(true);
                    if (!isHurried) {
                      announced.set(true);
                    }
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
      subscription.pauseMillis =
          subscription.isHurried ? HURRIED_PAUSE_AFTER_SIGNAL_MILLIS : PAUSE_AFTER_SIGNAL_MILLIS;
    } else if (subscription.watch.isEmpty()
        || now - subscription.lookedMillis >= subscription.pauseMillis) {
      subscription.pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, 2 * subscription.pauseMillis);
    } else {
      return false;
    }
    subscription.lookedMillis = now;
    return true;
  }

  /** A look found records, so there is no hurry to look again for those that were announced. */
  void onFound(String id, boolean inLedger) {
    Subscription subscription = subscriptions.get(id);
    if (subscription != null) {
      subscription.isHurried = inLedger;
      subscription.pauseMillis =
          !inLedger
              ? PAUSE_AFTER_RECORDS_MILLIS
              : subscription.watch.isPresent()
                  ? HURRIED_PAUSE_AFTER_RECORDS_MILLIS
                  : HURRIED_PAUSE_AFTER_SIGNAL_MILLIS;
    }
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
    long millis = limit.toMillis();
    long now = storage.now();
    for (Subscription subscription : subscriptions.values()) {
      // One that is overdue is not being looked at, as when its slice is paused.
      if (subscription.isHurried && now - subscription.lookedMillis <= subscription.pauseMillis) {
        millis = Math.min(millis, subscription.pauseMillis);
      }
    }
    try {
      if (news.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
        news.drainPermits();
      }
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
    if (announced.getAndSet(false)) {
      storage.pause(GATHER_MILLIS);
    }
  }
}
