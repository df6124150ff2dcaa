package dev.lakestream.materialize.internal.run;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * One step of one stream that runs whenever it is asked for, never twice at once, and is retried
 * until it succeeds. Safe from any thread.
 */
public final class Chore {
  private final Warehouse warehouse;
  private final StreamRef stream;
  private final ErrorReport report;
  private final Executor executor;
  private final Consumer<StreamDescriptor> body;
  private final Runnable onFailure;
  private final Object turn = new Object();

  private boolean wanted;
  private boolean started;
  private Backoff backoff = Backoff.NONE;

  Chore(
      Warehouse warehouse,
      StreamRef stream,
      ErrorReport report,
      Executor executor,
      Consumer<StreamDescriptor> body,
      Runnable onFailure) {
    this.warehouse = warehouse;
    this.stream = stream;
    this.report = report;
    this.executor = executor;
    this.body = body;
    this.onFailure = onFailure;
  }

  /** Requests that come before it begins share one run. */
  public synchronized void request() {
    wanted = true;
    startIfDue();
  }

  /** Call it regularly, so that a failure is retried. */
  public synchronized void startIfDue() {
    if (wanted && !started && backoff.isOver(warehouse.storage().now())) {
      started = true;
      executor.execute(this::runRequested);
    }
  }

  private void runRequested() {
    synchronized (this) {
      wanted = false;
    }
    Optional<RuntimeException> failure = runNow();
    failure.ifPresent(cause -> Attempts.warn(stream, cause));
    synchronized (this) {
      started = false;
      wanted |= failure.isPresent();
      backoff =
          failure.isPresent() ? backoff.afterFailure(warehouse.storage().now()) : Backoff.NONE;
      startIfDue();
    }
  }

  /** Runs it once on the calling thread, and returns how it failed. */
  public Optional<RuntimeException> runNow() {
    synchronized (turn) {
      Optional<RuntimeException> failure = Attempts.run(warehouse, stream, body);
      if (!Worker.isCancelled()) {
        failure.ifPresent(cause -> onFailure.run());
        report.update(failure.map(Attempts::describe));
      }
      return failure;
    }
  }
}
