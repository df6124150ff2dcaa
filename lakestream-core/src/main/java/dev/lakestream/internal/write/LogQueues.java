package dev.lakestream.internal.write;

import dev.lakestream.internal.store.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Indexes each log's sections one after another, and different logs side by side. A failure passes
 * down a log's queue, so nothing is indexed behind a section that was not.
 *
 * @param <S> what one put hands on to the next of the same log
 */
final class LogQueues<S> {
  private final Storage storage;
  private final CompletableFuture<S> start;
  private final Map<Long, CompletableFuture<S>> lastPuts = new HashMap<>();

  interface Put<U, S> {
    /** Indexes the section at that place of an object. */
    S run(int place, U uploaded, S previous);
  }

  LogQueues(Storage storage, S start) {
    this.storage = storage;
    this.start = CompletableFuture.completedFuture(start);
  }

  /** Queues a put for each section, to run once the object is uploaded. */
  <U> CompletableFuture<?> enqueue(
      List<PendingSection> sections, CompletableFuture<U> upload, Put<U, S> put) {
    CompletableFuture<?>[] puts = new CompletableFuture<?>[sections.size()];
    for (int i = 0; i < puts.length; i++) {
      int place = i;
      long logId = sections.get(i).log.logId();
      CompletableFuture<S> next =
          lastPuts
              .getOrDefault(logId, start)
              .thenCombineAsync(
                  upload,
                  (previous, uploaded) -> put.run(place, uploaded, previous),
                  storage.executor());
      lastPuts.put(logId, next);
      puts[i] = next;
    }
    return CompletableFuture.allOf(puts);
  }
}
