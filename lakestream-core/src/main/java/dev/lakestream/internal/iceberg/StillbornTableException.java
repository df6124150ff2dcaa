package dev.lakestream.internal.iceberg;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * The catalog has an entry whose first metadata file is gone. A creation leaves that if it is
 * paused until the cleaner has deleted its file. The entry holds nothing, but blocks the name.
 */
final class StillbornTableException extends NoSuchTableException {
  private static final long serialVersionUID = 1L;

  private StillbornTableException(NotFoundException cause) {
    super(cause, "%s", cause.getMessage());
  }

  /** Loads a table, and tells such an entry among those whose files are under {@code folder}. */
  static Table load(String folder, Supplier<Table> loader) {
    Optional<String> missing = Optional.empty();
    while (true) {
      try {
        return loader.get();
      } catch (NotFoundException e) {
        String message = String.valueOf(e.getMessage());
        if (!message.contains(folder + "/") || !message.contains("/_iceberg/00000-")) {
          throw e;
        }
        // A live table's first file goes too, but only once the catalog names a later one.
        if (missing.equals(Optional.of(message))) {
          throw new StillbornTableException(e);
        }
        missing = Optional.of(message);
      }
    }
  }
}
