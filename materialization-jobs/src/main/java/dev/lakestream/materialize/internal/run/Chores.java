package dev.lakestream.materialize.internal.run;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.LastErrors.Step;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Runs streams' chores. Each step has its own threads, so a dead catalog stops only its tables. */
public final class Chores implements AutoCloseable {
  private final WarehouseConfig config;
  private final Consumer<Throwable> failJob;
  private final Map<Step, StreamThreads> threads = new EnumMap<>(Step.class);

  /** {@code failJob} is given what no retry can mend, such as a lack of memory. */
  public Chores(WarehouseConfig config, Consumer<Throwable> failJob) {
    this.config = config;
    this.failJob = failJob;
    for (Step step : Step.values()) {
      threads.put(step, new StreamThreads(step.name().toLowerCase(Locale.ROOT)));
    }
  }

  public Chore create(
      Warehouse warehouse,
      StreamRef stream,
      Step step,
      Consumer<StreamDescriptor> body,
      Runnable onFailure) {
    return new Chore(
        warehouse, stream, report(warehouse, stream, step), executor(step), body, onFailure);
  }

  public ErrorReport report(Warehouse warehouse, StreamRef stream, Step step) {
    return new ErrorReport(warehouse.storage(), config, stream, step);
  }

  public Executor executor(Step step) {
    StreamThreads own = Objects.requireNonNull(threads.get(step));
    return task ->
        own.execute(
            () -> {
              try {
                task.run();
              } catch (RuntimeException | Error e) {
                failJob.accept(e);
              }
            });
  }

  /** Call it regularly, from one thread. */
  public void replaceSlowThreads() {
    threads.values().forEach(StreamThreads::replaceSlowThreads);
  }

  /** Cancels the chores that are running, and waits for them. */
  @Override
  public void close() {
    Worker.stop(threads.values().stream().map(StreamThreads::pool).toList(), config);
  }
}
