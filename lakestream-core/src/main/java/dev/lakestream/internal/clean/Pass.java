package dev.lakestream.internal.clean;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/** One call of the cleaner: what it was asked, and what has come of it. For one thread. */
final class Pass {
  // Writers and readers share the executor, and must not queue behind a million deletes.
  private static final int BATCH = 128;

  private final Storage storage;
  private final Duration grace;
  private final BooleanSupplier cancelled;
  private final AtomicLong objects = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();
  private final Map<StreamRef, RuntimeException> failures = new HashMap<>();
  private final List<RuntimeException> sharedFailures = new ArrayList<>();

  Pass(Storage storage, Duration grace, BooleanSupplier cancelled) {
    this.storage = storage;
    this.grace = grace;
    this.cancelled = cancelled;
  }

  Storage storage() {
    return storage;
  }

  /** The grace period has passed for what was unreferenced at this time or before. */
  long cutOffMillis() {
    return storage.now() - grace.toMillis();
  }

  /** Runs one stream's step. Its failure is recorded, and stops no other step. */
  void attempt(StreamRef stream, Runnable step) {
    attempt(step, failure -> failures.putIfAbsent(stream, failure));
  }

  void attemptShared(Runnable step) {
    attempt(step, sharedFailures::add);
  }

  private void attempt(Runnable step, Consumer<RuntimeException> onFailure) {
    try {
      if (!isCancelled()) {
        step.run();
      }
    } catch (RuntimeException e) {
      if (!isCancelled()) {
        onFailure.accept(e);
      }
    }
  }

  boolean isCancelled() {
    return cancelled.getAsBoolean() || Thread.currentThread().isInterrupted();
  }

  /** As {@link Storage#inParallel}, but a batch at a time, and only until the pass is cancelled. */
  <A, T> List<T> inParallel(Collection<A> items, Function<A, T> step) {
    List<A> all = List.copyOf(items);
    List<T> results = new ArrayList<>();
    for (int from = 0; from < all.size(); from += BATCH) {
      if (isCancelled()) {
        throw new CancellationException();
      }
      results.addAll(
          storage.inParallel(all.subList(from, Math.min(from + BATCH, all.size())), step));
    }
    return results;
  }

  void delete(Collection<Listed> garbage) {
    delete(garbage, object -> storage.objects().delete(object.key()));
  }

  void delete(Collection<Listed> garbage, Consumer<Listed> delete) {
    inParallel(
        garbage,
        object -> {
          delete.accept(object);
          objects.incrementAndGet();
          return bytes.addAndGet(object.size());
        });
  }

  Cleaned result() {
    return new Cleaned(
        objects.get(), bytes.get(), Map.copyOf(failures), List.copyOf(sharedFailures));
  }
}
