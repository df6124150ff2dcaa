package dev.lakestream.internal.store;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.registry.SchemaRegistry;
import dev.lakestream.internal.store.ledger.Ledgers;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * All that the protocols need of the outside world, so that a test can replace any of it.
 *
 * @param executor runs blocking store calls; a task on it never waits for another
 */
public record Storage(
    ObjectStore objects,
    MetadataStore metadata,
    InstantSource clock,
    Supplier<UUID> ids,
    ScheduledExecutorService executor,
    Sleeper sleeper,
    SchemaRegistry registry,
    Ledgers ledgers,
    RecentAnswers recent) {
  private static final int ATTEMPTS = 7;
  private static final int LOOKS = 6;
  private static final long FIRST_PAUSE_MILLIS = 50;

  /** Lets time pass. */
  public interface Sleeper {
    void sleep(long millis) throws InterruptedException;
  }

  /** With no schema registry and no ledgers. */
  public Storage(
      ObjectStore objects,
      MetadataStore metadata,
      InstantSource clock,
      Supplier<UUID> ids,
      ScheduledExecutorService executor,
      Sleeper sleeper) {
    this(
        objects,
        metadata,
        clock,
        ids,
        executor,
        sleeper,
        SchemaRegistry.NONE,
        Ledgers.NONE,
        new RecentAnswers());
  }

  public Storage withObjects(ObjectStore other) {
    return new Storage(other, metadata, clock, ids, executor, sleeper, registry, ledgers, recent);
  }

  public Storage withMetadata(MetadataStore other) {
    return new Storage(objects, other, clock, ids, executor, sleeper, registry, ledgers, recent);
  }

  public long now() {
    return clock.millis();
  }

  public String newId() {
    return ids.get().toString();
  }

  /** Runs a step that is safe to repeat, again and again for some seconds while a store fails. */
  public <T> T retrying(Supplier<T> step) {
    for (int attempt = 1; ; attempt++) {
      try {
        return step.get();
      } catch (LakestreamException e) {
        if (e.kind() != UNAVAILABLE || attempt == ATTEMPTS) {
          throw e;
        }
        pause(FIRST_PAUSE_MILLIS << (attempt - 1));
      }
    }
  }

  /**
   * Reads again, for some seconds, while the answer is not plausible. Only a write can prove that a
   * read was not stale, and a reader may not write; so this comes before any report of damage.
   */
  public <T> T insist(Supplier<T> read, Predicate<T> isPlausible) {
    for (int look = 1; ; look++) {
      T answer = read.get();
      if (look == LOOKS || isPlausible.test(answer)) {
        return answer;
      }
      pause(FIRST_PAUSE_MILLIS << look);
    }
  }

  /**
   * Runs a step again, for some seconds, while it finds an object gone. The step must look up anew
   * what it reads: however short the way from an index record to its object, a process can be
   * paused on it until the object has been replaced and deleted.
   */
  public <T> T lookingAgain(Supplier<T> step) {
    for (int look = 1; ; look++) {
      try {
        return step.get();
      } catch (LakestreamException e) {
        if (e.kind() != LakestreamException.Kind.NOT_FOUND || look == LOOKS) {
          throw e;
        }
        pause(FIRST_PAUSE_MILLIS << look);
      }
    }
  }

  public void pause(long millis) {
    try {
      sleeper.sleep(millis);
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
  }

  public <T> CompletableFuture<T> async(Supplier<T> step) {
    return CompletableFuture.supplyAsync(step, executor);
  }

  /** Runs a step for each item on the executor, and returns the results in order. */
  public <A, T> List<T> inParallel(Collection<A> items, Function<A, T> step) {
    List<CompletableFuture<T>> results =
        items.stream().map(item -> async(() -> step.apply(item))).toList();
    // Waiting for all, even after one fails, leaves none running behind the caller's back.
    Futures.await(CompletableFuture.allOf(results.toArray(CompletableFuture[]::new)));
    return results.stream().map(Futures::await).toList();
  }
}
