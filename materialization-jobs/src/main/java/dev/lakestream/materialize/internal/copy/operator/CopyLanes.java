package dev.lakestream.materialize.internal.copy.operator;

import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.copy.CopyTask;
import dev.lakestream.materialize.internal.run.Worker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The threads of a subtask's copies. Each connection has its own, so that a server which hangs
 * stops only its copies; and those take turns, a commit at a time.
 */
final class CopyLanes implements AutoCloseable {
  private static final long HEAP_BYTES_PER_THREAD = 512L << 20;
  private static final int THREADS =
      (int) Math.max(2, Math.min(8, Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_THREAD));

  private final WarehouseConfig config;
  private final Consumer<Throwable> failJob;
  private final Map<String, ScheduledThreadPoolExecutor> lanes = new HashMap<>();
  private final Queue<CopyCall> dropped = new ConcurrentLinkedQueue<>();

  /** {@code failJob} is given what no retry can mend, such as a lack of memory. */
  CopyLanes(WarehouseConfig config, Consumer<Throwable> failJob) {
    this.config = config;
    this.failJob = failJob;
  }

  /** Gives one copy its turns, never two at once. */
  final class Runner {
    private final CopyTask task;
    private final CompletableFuture<CopyTask> rested = new CompletableFuture<>();
    private CopyCall call;
    private ScheduledExecutorService lane;
    private @Nullable Future<?> retry;
    private boolean busy;
    private boolean gone;

    private Runner(CopyCall call, CopyTask task) {
      this.call = call;
      this.task = task;
      this.lane = laneOf(call);
    }

    /** For the task thread. */
    synchronized void request(CopyCall latest) {
      call = latest;
      lane = laneOf(latest);
      start();
    }

    private synchronized void start() {
      if (!busy) {
        busy = true;
        lane.execute(this::turn);
      }
    }

    private void turn() {
      try {
        follow(task.turn());
      } catch (RuntimeException | Error e) {
        failJob.accept(e);
      }
    }

    private synchronized void follow(CopyTask.Next next) {
      busy = false;
      gone = next instanceof CopyTask.Gone;
      if (gone) {
        dropped.add(call);
      }
      if (retry != null) {
        retry.cancel(false);
      }
      if (next instanceof CopyTask.Again again) {
        retry = lane.schedule(this::start, again.delay().toMillis(), TimeUnit.MILLISECONDS);
      } else {
        rested.complete(task);
      }
    }

    synchronized CopyCall call() {
      return call;
    }

    synchronized boolean isGone() {
      return gone && !busy;
    }

    /** Completes when the copy first has nothing more to try. */
    CompletableFuture<CopyTask> rested() {
      return rested;
    }
  }

  Runner runnerOf(CopyCall call, CopyTask task) {
    return new Runner(call, task);
  }

  /** The copies that have found themselves dropped since this was last asked. */
  List<CopyCall> takeGone() {
    return Stream.generate(dropped::poll).takeWhile(Objects::nonNull).toList();
  }

  private ScheduledExecutorService laneOf(CopyCall call) {
    return lanes.computeIfAbsent(
        call.lane(),
        unused -> {
          // Only a closed pool rejects anything.
          ScheduledThreadPoolExecutor lane =
              new ScheduledThreadPoolExecutor(
                  THREADS, Worker.daemons("copier"), new ThreadPoolExecutor.DiscardPolicy());
          lane.setRemoveOnCancelPolicy(true);
          lane.setKeepAliveTime(1, TimeUnit.MINUTES);
          lane.allowCoreThreadTimeOut(true);
          return lane;
        });
  }

  /** Cancels the turns that are running, and waits for them. */
  @Override
  public void close() {
    Worker.stop(List.copyOf(lanes.values()), config);
  }
}
