package dev.lakestream.spark.internal.write;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.transaction.LeasedWrite;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The driver's part in a batch job or an epoch, from its first task to its commit or abort. */
final class WriteDriver {
  private static final Logger LOG = LoggerFactory.getLogger(WriteDriver.class);

  private final WarehouseConfig config;
  private final RowLayout layout;
  private final boolean exactlyOnce;
  private final @Nullable String writer;
  private @Nullable Running running;

  private record Running(Warehouse warehouse, LeasedWrite write) {}

  /** {@code writer} names the series whose epochs each commit once, if there is one. */
  WriteDriver(
      WarehouseConfig config, RowLayout layout, boolean exactlyOnce, @Nullable String writer) {
    this.config = config;
    this.layout = layout;
    this.exactlyOnce = exactlyOnce;
    this.writer = writer;
  }

  TaskWriter.Factory begin() {
    if (!exactlyOnce) {
      return new TaskWriter.Factory(config, layout, null);
    }
    StreamDescriptor stream = layout.stream();
    Warehouse warehouse = Warehouse.openLingering(config);
    try {
      LeasedWrite write =
          warehouse
              .transactions()
              .begin(writer, stream == null ? List.of() : List.of(stream.ref()));
      running = new Running(warehouse, write);
      return new TaskWriter.Factory(config, layout, write.ticket());
    } catch (RuntimeException e) {
      warehouse.close();
      throw orInterruption(e);
    }
  }

  /** Spark gives one attempt's message for each task, and calls {@link #abort} if this fails. */
  void commit(long epoch, WriterCommitMessage[] messages) {
    if (!exactlyOnce) {
      return;
    }
    Running ending = requireNonNull(running);
    try {
      if (!ending
          .write()
          .commit(
              epoch,
              Arrays.stream(messages).flatMap(task -> ((TaskOutput) task).outputs()).toList())) {
        LOG.warn(
            "Added no records: {} has committed epoch {} or a later one before", writer, epoch);
      }
    } catch (LakestreamException e) {
      throw orInterruption(e);
    }
    running = null;
    ending.warehouse().close();
  }

  void abort() {
    Running ending = running;
    if (ending == null) {
      return;
    }
    running = null;
    // Stopping a query interrupts this thread, which would fail every call to a store.
    boolean interrupted = Thread.interrupted();
    try (Warehouse warehouse = ending.warehouse()) {
      // Failed tasks do not say which streams their rows named.
      ending
          .write()
          .abort(
              () ->
                  layout.stream() == null
                      ? warehouse.streams().listAll().stream().map(StreamDescriptor::ref).toList()
                      : List.of());
    } catch (LakestreamException e) {
      LOG.warn("Could not give up a write; that will happen when its lease runs out", e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Spark takes a stopped query for a failed one unless it knows the exception as an interrupt. */
  static RuntimeException orInterruption(RuntimeException failure) {
    // The flag is not enough: Spark's query thread can drop a call that sets it again.
    if (!Thread.currentThread().isInterrupted()
        && Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .noneMatch(InterruptedException.class::isInstance)) {
      return failure;
    }
    InterruptedIOException interruption = new InterruptedIOException(failure.getMessage());
    interruption.initCause(failure);
    return new UncheckedIOException(interruption);
  }
}
