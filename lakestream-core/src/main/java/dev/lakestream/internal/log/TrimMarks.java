package dev.lakestream.internal.log;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.util.Optional;

/**
 * A log's trim mark is the first offset that readers may see. It only rises, and deletes nothing.
 */
public final class TrimMarks {
  private TrimMarks() {}

  public static long fetch(Storage storage, LogRef log) {
    return offsetIn(storage.metadata().get(key(log)));
  }

  /** Hides the records below the offset. */
  public static void raise(Storage storage, LogRef log, long offset) {
    long end = new LogIndex(storage, log).fetchEndOffset(offset);
    if (offset < 0 || offset > end) {
      throw INVALID.error(
          "Cannot trim %s to offset %d. Give an offset from 0 to its end, %d.", log, offset, end);
    }
    byte[] value = Long.toString(offset).getBytes(UTF_8);
    Optional<MetadataStore.Entry> mark = storage.metadata().get(key(log));
    while (offsetIn(mark) < offset) {
      long version = mark.map(MetadataStore.Entry::version).orElse(MetadataStore.ABSENT);
      mark =
          storage
              .metadata()
              .putIf(key(log), value, version)
              .or(() -> storage.metadata().get(key(log)));
    }
  }

  private static long offsetIn(Optional<MetadataStore.Entry> mark) {
    return mark.map(entry -> Long.parseLong(new String(entry.value(), UTF_8))).orElse(0L);
  }

  private static Key key(LogRef log) {
    return new Key("/mark-deleted-offsets/" + log.logId(), Long.toString(log.logId()));
  }
}
