package dev.lakestream.flink.internal.sink;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.internal.store.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Lets a writer go on while the committer in its task waits for the stores.
 *
 * <p>Flink takes a transaction out of the committer's state when the call to commit it returns.
 * That may be before it is done, as long as no snapshot of the task comes in between. A committer
 * is not told of snapshots, so a writer on the same thread holds them back. Without such a writer,
 * as on a restore or with chaining off, a commit blocks.
 */
final class BackgroundCommits implements AutoCloseable {
  // Well below the three minutes after which Flink gives up on a cancelled task.
  private static final long CLOSE_SECONDS = 90;
  private static final ThreadLocal<BackgroundCommits> OF_TASK = new ThreadLocal<>();

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new ExecutorThreadFactory("lakestream-committer"));
  private final MailboxExecutor task;
  private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);

  BackgroundCommits(MailboxExecutor task) {
    this.task = task;
  }

  /** Runs after this task's earlier commits, and not at all if one of them fails. */
  static void run(Runnable commit) {
    BackgroundCommits commits = OF_TASK.get();
    if (commits == null) {
      commit.run();
    } else {
      commits.start(commit);
    }
  }

  /** For a committer that is closing. A job that stops with a savepoint ends only after this. */
  static void finishAll() {
    BackgroundCommits commits = OF_TASK.get();
    if (commits != null) {
      commits.close();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A task that takes no more mail is closing.
  private void start(Runnable commit) {
    CompletableFuture<Void> started = last.thenRunAsync(commit, thread);
    last = started;
    started.whenComplete(
        (done, failure) -> {
          if (failure != null) {
            task.execute(() -> Futures.await(started), "Report a failed commit");
          }
        });
  }

  /** The writer calls this in each of its snapshots. */
  void holdSnapshot() {
    Futures.await(last);
    if (OF_TASK.get() == null && !thread.isShutdown()) {
      OF_TASK.set(this);
    }
  }

  /** Waits for the commits, and makes all later ones block. */
  void endInput() {
    Futures.await(last);
    close();
  }

  @Override
  public void close() {
    if (thread.isShutdown()) {
      return;
    }
    if (equals(OF_TASK.get())) {
      OF_TASK.remove();
    }
    try {
      if (!Futures.await(
          last.thenApply(done -> true).completeOnTimeout(false, CLOSE_SECONDS, TimeUnit.SECONDS))) {
        throw UNAVAILABLE.error(
            "Gave up waiting for the last commit after %d s. It is in the job's last checkpoint or savepoint, and a restore will finish it.",
            CLOSE_SECONDS);
      }
    } finally {
      thread.shutdownNow();
    }
  }
}
