package dev.lakestream.e2e.faults;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How many ids exist. Like the end of an upstream topic, it rises steadily whatever the writers do.
 * They read it from a file, and the checker is told the last value, so no store has a say in it.
 */
final class Supply {
  /** Each id becomes a record in this many streams on S3, not counting the copy. */
  static final int RECORDS_PER_ID = 3;

  /** The local stream gets fewer, since its disk is small. */
  private static final int LOCAL_DIVISOR = 20;

  /** Each stream needs records in every second, or its recovery would not show. */
  private static final double LEAST_IDS_PER_MILLI = 0.2;

  /** The writers must be able to catch up. What is then still owed comes at the end. */
  private static final double MOST_IDS_PER_MILLI = 5;

  private final Path folder;
  private final long leastIds;
  private final double idsPerMilli;
  private final long startMillis = System.currentTimeMillis();
  private volatile long ids;
  private boolean ended;

  Supply(Run run, long records, long plannedMillis) throws Exception {
    folder = Files.createDirectories(run.folder.resolve("supply"));
    leastIds = (records + RECORDS_PER_ID - 1) / RECORDS_PER_ID;
    double planned = (double) leastIds / plannedMillis;
    idsPerMilli = Math.max(LEAST_IDS_PER_MILLI, Math.min(MOST_IDS_PER_MILLI, planned));
    rise();
    run.repeat("supply", 100, this::rise);
  }

  Path file(Feed feed) {
    return folder.resolve(feed == Feed.LOCAL ? "local" : "remote");
  }

  long count(Feed feed) {
    return feed == Feed.LOCAL ? ids / LOCAL_DIVISOR : ids;
  }

  /** Releases what is still owed, and then no more. */
  synchronized void end() throws IOException {
    ended = true;
    publish(leastIds);
  }

  private synchronized void rise() throws IOException {
    if (!ended) {
      publish((long) (idsPerMilli * (System.currentTimeMillis() - startMillis)));
    }
  }

  private void publish(long atLeast) throws IOException {
    ids = Math.max(ids, atLeast);
    for (Feed feed : new Feed[] {Feed.KEYED, Feed.LOCAL}) {
      Path next = Files.writeString(folder.resolve("next"), Long.toString(count(feed)));
      Files.move(next, file(feed), ATOMIC_MOVE);
    }
  }
}
