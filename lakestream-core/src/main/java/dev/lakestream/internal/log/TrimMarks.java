package dev.lakestream.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.StoredJson;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Where a log starts for its readers. Its marks only rise, and delete nothing.
 *
 * <p>Retention moves the start all the time, and would so fail any read that began there a moment
 * ago. So it first only announces a start to new readers, and enforces it after a grace period.
 */
public final class TrimMarks {
  private TrimMarks() {}

  /**
   * Stored as a bare number while nothing is announced, which is also how Ursa stores it.
   *
   * @param next the announced start that will be enforced next, and since when it waits
   */
  private record Marks(long enforced, long next, long nextSinceMillis, long announced) {
    static Marks parse(Optional<MetadataStore.Entry> entry) {
      return entry.map(Marks::parse).orElse(new Marks(0, 0, 0, 0));
    }

    private static Marks parse(MetadataStore.Entry entry) {
      String text = new String(entry.value(), UTF_8);
      return text.matches("[0-9]{1,18}")
          ? new Marks(0, 0, 0, 0).enforcing(Long.parseLong(text))
          : StoredJson.read(entry.value(), Marks.class, "metadata record " + entry.key().path());
    }

    Marks enforcing(long offset) {
      return new Marks(
          Math.max(enforced, offset),
          Math.max(next, offset),
          nextSinceMillis,
          Math.max(announced, offset));
    }

    byte[] toBytes() {
      return enforced == announced
          ? Long.toString(enforced).getBytes(UTF_8)
          : StoredJson.write(this);
    }
  }

  /** The first offset for a reader that starts now. */
  public static long fetch(Storage storage, LogRef log) {
    return Marks.parse(storage.metadata().get(key(log))).announced();
  }

  /** The first offset that any reader may see. */
  public static long fetchEnforced(Storage storage, LogRef log) {
    return Marks.parse(storage.metadata().get(key(log))).enforced();
  }

  /** Hides the records below the offset from all readers, at once. */
  public static void raise(Storage storage, LogRef log, long offset) {
    long end = new LogIndex(storage, log).fetchEndOffset(offset);
    if (offset < 0 || offset > end) {
      throw LakestreamException.Kind.INVALID.error(
          "Cannot trim %s to offset %d. Give an offset from 0 to its end, %d.", log, offset, end);
    }
    hideBelow(storage, log, offset);
  }

  /** The same with no look at the index, for a repair that is about to restore the log's end. */
  public static void hideBelow(Storage storage, LogRef log, long offset) {
    update(storage, log, marks -> marks.enforcing(offset));
  }

  /**
   * Hides the records below an offset of the log from new readers, and enforces what was announced
   * at least that long ago.
   *
   * @return the enforced start
   */
  public static long announce(Storage storage, LogRef log, long offset, Duration grace) {
    long now = storage.now();
    return update(
            storage,
            log,
            marks -> {
              long announced = Math.max(marks.announced(), offset);
              boolean waits =
                  marks.next() > marks.enforced()
                      && now - marks.nextSinceMillis() < grace.toMillis();
              return waits
                  ? new Marks(marks.enforced(), marks.next(), marks.nextSinceMillis(), announced)
                  : new Marks(marks.next(), announced, now, announced);
            })
        .enforced();
  }

  private static Marks update(Storage storage, LogRef log, UnaryOperator<Marks> change) {
    while (true) {
      Optional<MetadataStore.Entry> entry = storage.metadata().get(key(log));
      Marks before = Marks.parse(entry);
      Marks after = change.apply(before);
      long version = entry.map(MetadataStore.Entry::version).orElse(MetadataStore.ABSENT);
      if (Arrays.equals(after.toBytes(), before.toBytes())
          || storage.metadata().putIf(key(log), after.toBytes(), version).isPresent()) {
        return after;
      }
    }
  }

  public static Key key(LogRef log) {
    return new Key("/mark-deleted-offsets/" + log.logId(), Long.toString(log.logId()));
  }
}
