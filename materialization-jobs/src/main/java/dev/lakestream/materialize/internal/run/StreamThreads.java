package dev.lakestream.materialize.internal.run;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Threads that streams take turns on. One that a slow stream keeps is replaced, so that it holds up
 * no other.
 */
final class StreamThreads implements Executor {
  private static final int THREADS = 8;
  private static final int MOST_THREADS = 64;
  private static final long SLOW_NANOS = Duration.ofSeconds(3).toNanos();

  private final ThreadPoolExecutor pool;
  private final Map<Thread, Long> busySince = new ConcurrentHashMap<>();

  StreamThreads(String name) {
    pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            Worker.daemons(name),
            // Only a closed pool rejects anything.
            new ThreadPoolExecutor.DiscardPolicy());
    pool.allowCoreThreadTimeOut(true);
  }

  @Override
  public void execute(Runnable step) {
    pool.execute(
        () -> {
          busySince.put(Thread.currentThread(), System.nanoTime());
          try {
            step.run();
          } finally {
            busySince.remove(Thread.currentThread());
          }
        });
  }

  /** Call it regularly, from one thread. */
  void replaceSlowThreads() {
    long now = System.nanoTime();
    int slow = (int) busySince.values().stream().filter(since -> now - since > SLOW_NANOS).count();
    int size = Math.min(MOST_THREADS, THREADS + slow);
    if (size > pool.getCorePoolSize()) {
      pool.setMaximumPoolSize(MOST_THREADS);
      pool.setCorePoolSize(size);
    } else if (size < pool.getCorePoolSize()) {
      // Busy threads above the core size would otherwise stay.
      pool.setCorePoolSize(size);
      pool.setMaximumPoolSize(size);
    }
  }

  ThreadPoolExecutor pool() {
    return pool;
  }
}
