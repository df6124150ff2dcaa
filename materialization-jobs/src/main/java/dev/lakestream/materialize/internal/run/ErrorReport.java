package dev.lakestream.materialize.internal.run;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.LastErrors;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one step's stored error up to date, and touches the store little. For one thread at a time.
 */
public final class ErrorReport {
  private static final Logger LOG = LoggerFactory.getLogger(ErrorReport.class);

  /** Another job may leave an error behind at any time. */
  private static final long RECHECK_MILLIS = Duration.ofMinutes(15).toMillis();

  private final Storage storage;
  private final WarehouseConfig config;
  private final StreamRef stream;
  private final LastErrors.Step step;
  private long clearedMillis;

  public ErrorReport(
      Storage storage, WarehouseConfig config, StreamRef stream, LastErrors.Step step) {
    this.storage = storage;
    this.config = config;
    this.stream = stream;
    this.step = step;
  }

  /** Stores the error, or clears it if there is none. It never fails. */
  public void update(Optional<String> error) {
    try {
      if (error.isPresent()) {
        clearedMillis = 0;
        new LastErrors(storage).put(stream, step, config.hideSecrets(error.get()));
      } else if (storage.now() - clearedMillis >= RECHECK_MILLIS) {
        new LastErrors(storage).clear(stream, step);
        clearedMillis = storage.now();
      }
    } catch (LakestreamException e) {
      LOG.debug("Cannot update the last error of stream {}", stream.id(), e);
    }
  }
}
