package dev.lakestream.materialize.internal.commit;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.clean.Cleaned;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.compact.LastErrors;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.run.Attempts;
import dev.lakestream.materialize.internal.run.ErrorReport;
import dev.lakestream.materialize.internal.run.Scope;
import dev.lakestream.materialize.internal.run.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the cleaner on the job's streams, and on what all streams share: nothing else would delete
 * that, and the cleaner asks every stream before it does. For one thread.
 */
final class Cleaning {
  private static final Logger LOG = LoggerFactory.getLogger(Cleaning.class);
  private static final int PASSES_PER_GRACE = 4;

  private final WarehouseConfig config;
  private final Scope scope;
  private final Duration grace;
  private final Counter failedCleanings;
  private @Nullable Cleaner cleaner;
  private long dueMillis;

  Cleaning(WarehouseConfig config, Scope scope, Duration grace, Counter failedCleanings) {
    this.config = config;
    this.scope = scope;
    this.grace = grace;
    this.failedCleanings = failedCleanings;
  }

  /** Call it regularly. It goes by the warehouse's clock, as the grace period does. */
  void passIfDue(Warehouse warehouse) {
    long now = warehouse.storage().now();
    if (now >= dueMillis) {
      dueMillis = now + grace.toMillis() / PASSES_PER_GRACE;
      Optional<LakestreamException> unused = pass(warehouse);
    }
  }

  /** Cleans all that it can, logs each failure, and returns the first. */
  Optional<LakestreamException> pass(Warehouse warehouse) {
    if (cleaner == null) {
      cleaner = warehouse.cleaner();
    }
    List<Cleaned> results = new ArrayList<>();
    List<LakestreamException> failures = new ArrayList<>();
    try {
      for (StreamDescriptor stream : scope.find(warehouse)) {
        // The pass may be long, and the cleaner sets up the tables that a descriptor names.
        Optional<StreamDescriptor> current =
            warehouse.storage().retrying(() -> warehouse.streams().find(stream.ref()));
        if (current.isPresent() && !Worker.isCancelled()) {
          Cleaned cleaned = cleaner.cleanStream(current.get(), grace, Worker::isCancelled);
          results.add(cleaned);
          report(warehouse, stream.ref(), cleaned);
        }
      }
    } catch (LakestreamException e) {
      failures.add(failure("warehouse " + config, e));
    }
    results.add(cleaner.cleanShared(grace, Worker::isCancelled));
    for (Cleaned cleaned : results) {
      cleaned.failures().forEach((stream, e) -> failures.add(failure("stream " + stream.id(), e)));
      cleaned.sharedFailures().forEach(e -> failures.add(failure("warehouse " + config, e)));
    }
    if (!Worker.isCancelled()) {
      failures.forEach(failure -> LOG.warn("{}", failure.getMessage(), failure));
      failedCleanings.inc(failures.size());
    }
    LOG.info(
        "Deleted {} objects of {} bytes from warehouse {}",
        results.stream().mapToLong(Cleaned::objects).sum(),
        results.stream().mapToLong(Cleaned::bytes).sum(),
        config);
    return failures.stream().findFirst();
  }

  private void report(Warehouse warehouse, StreamRef stream, Cleaned cleaned) {
    if (!Worker.isCancelled()) {
      new ErrorReport(warehouse.storage(), config, stream, LastErrors.Step.CLEAN)
          .update(
              Optional.ofNullable(cleaned.failures().get(stream))
                  .map(cause -> "Cannot clean. " + Attempts.describe(cause)));
    }
  }

  private static LakestreamException failure(String what, RuntimeException cause) {
    return Attempts.kindOf(cause)
        .error(cause, "Cannot clean %s. %s", what, Attempts.describe(cause));
  }
}
