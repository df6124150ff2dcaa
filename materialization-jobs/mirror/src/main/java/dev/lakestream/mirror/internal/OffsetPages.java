package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A partition's older {@link OffsetRuns}, in objects that are numbered from 0. The first ones go
 * once the stream is trimmed past them.
 */
record OffsetPages(Storage storage, String incarnation, LogRef log) {
  /** Part of the format: every process must cut the same pages from the same receipts. */
  static final int LEAST_RUNS = 512;

  void store(int number, OffsetRuns page) {
    if (!exists(number)) {
      Manifests.write(storage, key(number), page.toSteps());
      deleteTrimmed(number + 1);
    }
  }

  private void deleteTrimmed(int count) {
    long start = TrimMarks.fetchEnforced(storage, log);
    int kept = start == 0 ? 0 : lastThat(count, page -> page.startsBelowInStream(start));
    int first = kept;
    while (first > 0 && exists(first - 1)) {
      first--;
    }
    // Oldest first, so that those that exist always have consecutive numbers.
    for (int number = first; number < kept; number++) {
      storage.objects().delete(key(number));
    }
  }

  /** As {@link OffsetRuns#findCursor}, in that many pages. 0 if no record that is left is below. */
  long fetchCursor(int count, long kafkaOffset) {
    int number = lastThat(count, page -> page.startsBelowInKafka(kafkaOffset));
    if (number < 0) {
      return 0;
    }
    Optional<OffsetRuns> page = find(number);
    if (page.isPresent()) {
      return page.get().findCursor(kafkaOffset).orElse(0);
    }
    long start = TrimMarks.fetchEnforced(storage, log);
    if (number + 1 < count
        && find(number + 1).map(next -> next.startsBelowInStream(start)).orElse(true)) {
      // The true place is trimmed too, and a reader is told so at either.
      return 0;
    }
    throw CORRUPT.error(
        "Cannot translate Kafka's offset %d for %s: %s does not exist. Restore it from a backup, or leave the group out of --groups.",
        kafkaOffset, log, storage.objects().uri(key(number)));
  }

  /** The last page that is deleted or passes the test, or -1. */
  private int lastThat(int count, Predicate<OffsetRuns> isEarly) {
    int early = -1;
    int late = count;
    // Most groups are near the end.
    for (int look = count - 1; late - early > 1; look = (early + late) / 2) {
      if (find(look).map(isEarly::test).orElse(true)) {
        early = look;
      } else {
        late = look;
      }
    }
    return early;
  }

  private boolean exists(int number) {
    return storage.objects().findSize(key(number)).isPresent();
  }

  private Optional<OffsetRuns> find(int number) {
    return Manifests.find(storage, key(number), OffsetRuns.Steps.class).map(OffsetRuns::of);
  }

  private String key(int number) {
    return "manifests/mirrors/" + incarnation + "/" + log.partition() + "/" + number;
  }
}
