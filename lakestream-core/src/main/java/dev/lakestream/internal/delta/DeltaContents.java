package dev.lakestream.internal.delta;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableContents;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads which files a Delta table holds, and tells a damaged log from a store that fails. */
final class DeltaContents {
  private DeltaContents() {}

  static Optional<TableContents> find(Storage storage, String tableFolder) {
    DeltaLog log = new DeltaLog(storage.objects(), tableFolder);
    try {
      Optional<Snapshot> latest = log.findLatest();
      if (latest.isEmpty()) {
        return Optional.empty();
      }
      TableState state = TableState.of(log, latest.get());
      FileActions paths = new FileActions(storage, tableFolder);
      Map<String, Long> sizes = new HashMap<>();
      log.forEachFile(latest.get(), file -> sizes.put(paths.key(file.getPath()), file.getSize()));
      String foreign = state.isIntact() ? null : "version " + (state.intactVersion() + 1);
      // A Delta log is keyed by path, so it cannot hold a file twice.
      return Optional.of(new TableContents(state.position(), foreign, sizes, Set.of()));
    } catch (IOException | RuntimeException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof LakestreamException ours
            && ours.kind() != CORRUPT
            && ours.kind() != NOT_FOUND) {
          throw ours;
        }
      }
      throw CORRUPT.error(e, "Its log is incomplete or damaged: %s", e.getMessage());
    }
  }
}
