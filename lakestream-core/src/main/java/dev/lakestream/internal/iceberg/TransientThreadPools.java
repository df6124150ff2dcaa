package dev.lakestream.internal.iceberg;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.SystemConfigs;

/**
 * Takes the place of Iceberg's {@code ThreadPools} in the bundles, where shading points Iceberg at
 * it. So it has the same public members.
 *
 * <p>Any commit loads Iceberg's class, whose threads and shutdown hooks stay until the JVM exits
 * and keep the class loader of every finished job in memory. These pools have no hooks, and their
 * threads end when idle.
 */
public final class TransientThreadPools {
  public static final int WORKER_THREAD_POOL_SIZE = SystemConfigs.WORKER_THREAD_POOL_SIZE.value();
  public static final int DELETE_WORKER_THREAD_POOL_SIZE =
      SystemConfigs.DELETE_WORKER_THREAD_POOL_SIZE.value();
  public static final int AUTH_REFRESH_THREAD_POOL_SIZE =
      SystemConfigs.AUTH_REFRESH_THREAD_POOL_SIZE.value();

  private static final long IDLE_SECONDS = 2;
  private static final ExecutorService WORKERS =
      newFixedThreadPool("iceberg-worker-pool", WORKER_THREAD_POOL_SIZE);
  private static final ExecutorService DELETE_WORKERS =
      newFixedThreadPool("iceberg-delete-worker-pool", DELETE_WORKER_THREAD_POOL_SIZE);
  private static final ScheduledExecutorService AUTH_REFRESH =
      newScheduledPool("auth-session-refresh", AUTH_REFRESH_THREAD_POOL_SIZE);

  private TransientThreadPools() {}

  public static ExecutorService getWorkerPool() {
    return WORKERS;
  }

  public static ExecutorService getDeleteWorkerPool() {
    return DELETE_WORKERS;
  }

  public static ScheduledExecutorService authRefreshPool() {
    return AUTH_REFRESH;
  }

  public static ExecutorService newExitingWorkerPool(String name, int size) {
    return newFixedThreadPool(name, size);
  }

  public static ExecutorService newFixedThreadPool(String name, int size) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            size, size, IDLE_SECONDS, SECONDS, new LinkedBlockingQueue<>(), daemons(name));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  public static ScheduledExecutorService newExitingScheduledPool(
      String name, int size, Duration unusedWaitAtExit) {
    return newScheduledPool(name, size);
  }

  public static ScheduledExecutorService newScheduledPool(String name, int size) {
    ScheduledThreadPoolExecutor pool = new ScheduledThreadPoolExecutor(size, daemons(name));
    pool.setKeepAliveTime(IDLE_SECONDS, SECONDS);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  private static ThreadFactory daemons(String name) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, "lakestream-" + name + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      // The first job to need a thread is not the only one that it works for.
      thread.setContextClassLoader(TransientThreadPools.class.getClassLoader());
      return thread;
    };
  }
}
