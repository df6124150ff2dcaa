package dev.lakestream.materialize.internal.run;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs steps on streams so that one stream's failure is no other's. */
public final class Attempts {
  private static final Logger LOG = LoggerFactory.getLogger(Attempts.class);

  private Attempts() {}

  /**
   * Runs the step on the stream as it is now, and returns how it failed. A stream that is dropped,
   * before or during the step, has nothing left to fail at.
   */
  public static Optional<RuntimeException> run(
      Warehouse warehouse, StreamRef stream, Consumer<StreamDescriptor> step) {
    try {
      warehouse.storage().retrying(() -> warehouse.streams().find(stream)).ifPresent(step);
      return Optional.empty();
    } catch (RuntimeException e) {
      return isDropped(warehouse, stream, e) ? Optional.empty() : Optional.of(e);
    }
  }

  /** Logs the failure of a step that will be tried again. */
  public static void warn(StreamRef stream, RuntimeException failure) {
    if (!Worker.isCancelled()) {
      LOG.warn("Will retry stream {}. {}", stream.id(), describe(failure), failure);
    }
  }

  public static String describe(RuntimeException failure) {
    return failure instanceof LakestreamException
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }

  public static LakestreamException.Kind kindOf(RuntimeException failure) {
    return failure instanceof LakestreamException known
        ? known.kind()
        : LakestreamException.Kind.UNAVAILABLE;
  }

  private static boolean isDropped(
      Warehouse warehouse, StreamRef stream, RuntimeException failure) {
    try {
      return warehouse.streams().find(stream).isEmpty();
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
      return false;
    }
  }
}
