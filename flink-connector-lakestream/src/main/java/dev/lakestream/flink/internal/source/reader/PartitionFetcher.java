package dev.lakestream.flink.internal.source.reader;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/** The thread that waits for the stores, so that the task's thread never does. */
final class PartitionFetcher<T> implements AutoCloseable {
  private static final long CLOSE_SECONDS = 30;

  private final SplitScanner<?, T> scanner;
  private final BlockingQueue<Runnable> orders = new LinkedBlockingQueue<>();
  private final FutureCompletingBlockingQueue<Step<T>> steps =
      new FutureCompletingBlockingQueue<>();
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new ExecutorThreadFactory("lakestream-fetcher"));
  private final AtomicBoolean ranDry = new AtomicBoolean();
  private volatile @Nullable Throwable failure;

  PartitionFetcher(SplitScanner<?, T> scanner) {
    this.scanner = scanner;
  }

  void start() {
    thread.execute(this::run);
  }

  void add(List<Step.Scan> scans) {
    order(
        () -> {
          scanner.checkOffsets(scans);
          scans.forEach(scanner::add);
        });
  }

  /** Adds a split that was removed. */
  void addAgain(Step.Scan scan) {
    order(() -> scanner.add(scan));
  }

  void remove(String id) {
    order(() -> scanner.remove(id));
  }

  void pause(String id) {
    order(() -> scanner.pause(id));
  }

  void resume(String id) {
    order(() -> scanner.resume(id));
  }

  /** The next step, if one is ready. */
  @Nullable Step<T> poll() {
    return steps.poll();
  }

  /** Whether the thread has stopped for a failure. */
  boolean hasFailed() {
    return failure != null;
  }

  void throwFailure() throws Exception {
    ExceptionUtils.rethrowException(Objects.requireNonNull(failure));
  }

  /** Completes when there is a step or a failure, or on {@link #wakeTask()}. */
  CompletableFuture<Void> availability() {
    return steps.getAvailabilityFuture();
  }

  /** Makes Flink poll the reader. Safe from any thread. */
  void wakeTask() {
    steps.notifyAvailable();
  }

  /** Whether, since this was last asked, there was a moment with nothing to fetch. */
  boolean takeRanDry() {
    return ranDry.getAndSet(false);
  }

  private void order(Runnable order) {
    orders.add(order);
    scanner.wakeUp();
  }

  private void run() {
    try (scanner) {
      while (!thread.isShutdown()) {
        for (Runnable order = scanner.isEmpty() ? orders.take() : orders.poll();
            order != null;
            order = orders.poll()) {
          order.run();
        }
        Step<T> step = scanner.next();
        if (step == null) {
          ranDry.set(true);
        } else {
          steps.put(0, step);
        }
      }
    } catch (Throwable e) {
      failure = e;
      wakeTask();
    }
  }

  @Override
  public void close() throws InterruptedException {
    thread.shutdownNow();
    // In case a library swallowed the interrupt.
    steps.wakeUpPuttingThread(0);
    thread.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
  }
}
