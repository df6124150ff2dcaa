package dev.lakestream.internal.read.scan;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.log.WalExtras;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Downloads WAL sections and opens compacted files ahead of the reader, within a memory budget.
 * Sections that lie near each other in one object share a request. The budget grows only while the
 * reader outruns the store.
 */
final class Prefetcher {
  private static final long FIRST_BUDGET_BYTES = 24 << 20;
  private static final long BUDGET_STEP_BYTES = 8 << 20;
  private static final long LARGEST_BUDGET_BYTES = 64 << 20;
  // An open file fetches one row group before it is read.
  private static final long MOST_BYTES_OF_FILE = 16 << 20;
  private static final int MAX_DOWNLOADS = 64;
  // Reading through a gap this small is cheaper than a second request.
  private static final int MAX_GAP_BYTES = 256 << 10;

  private final Storage storage;
  private final NavigableSet<Segment> waiting = new TreeSet<>(Segment.BY_AGE);
  private final Map<String, Set<Segment>> waitingByObject = new HashMap<>();
  private final Map<Segment, Runnable> openers = new HashMap<>();
  private long budgetBytes = FIRST_BUDGET_BYTES;
  private long heldBytes;
  private int downloads;

  /** A part of an object, on its way or in memory. */
  static final class Download {
    final long position;
    final CompletableFuture<byte[]> bytes;
    private final long length;
    private int users;
    private boolean wasWaitedFor;

    private Download(long position, long length, CompletableFuture<byte[]> bytes, int users) {
      this.position = position;
      this.length = length;
      this.bytes = bytes;
      this.users = users;
    }
  }

  Prefetcher(Storage storage) {
    this.storage = storage;
  }

  void expect(Segment segment) {
    if (segment.needsWalBytes()) {
      waiting.add(segment);
      waitingByObject
          .computeIfAbsent(segment.record.location(), location -> new HashSet<>())
          .add(segment);
    }
  }

  /** {@code open} starts to fetch a compacted file, and does not wait for it. */
  void expectFile(Segment segment, Runnable open) {
    waiting.add(segment);
    openers.put(segment, open);
  }

  /** Starts as many downloads as the budget allows. */
  void fill() {
    while (!waiting.isEmpty() && heldBytes < budgetBytes && downloads < MAX_DOWNLOADS) {
      Segment next = waiting.first();
      Runnable open = openers.get(next);
      if (open == null) {
        start(neighbours(next));
      } else {
        long length = Math.min(next.record.storedBytes(), MOST_BYTES_OF_FILE);
        hold(List.of(next), new Download(0, length, completedFuture(new byte[0]), 1));
        open.run();
      }
    }
  }

  /** Completes when the segment's download does. The reader is about to wait for that. */
  CompletableFuture<?> arrival(Segment segment) {
    Download download = segment.download;
    if (download == null) {
      return completedFuture(true);
    }
    if (!download.bytes.isDone() && !download.wasWaitedFor && heldBytes >= budgetBytes) {
      download.wasWaitedFor = true;
      budgetBytes = Math.min(LARGEST_BUDGET_BYTES, budgetBytes + BUDGET_STEP_BYTES);
      fill();
    }
    return download.bytes;
  }

  /**
   * The segment's download, started now if the budget had no room for it or an early try failed.
   */
  Download require(Segment segment) {
    if (segment.download != null && segment.download.bytes.isCompletedExceptionally()) {
      release(segment);
    }
    if (segment.download == null) {
      // Alone: a shared download stays in memory until its last section is read.
      start(List.of(segment));
    }
    var unused = arrival(segment);
    return requireNonNull(segment.download);
  }

  void release(Segment segment) {
    stopWaiting(segment);
    Download download = segment.download;
    segment.download = null;
    if (download != null && --download.users == 0) {
      download.bytes.cancel(false);
      heldBytes -= download.length;
      downloads--;
    }
  }

  private void start(List<Segment> group) {
    Segment wanted = group.get(0);
    String key = WalSection.objectKey(wanted.record.location());
    long position = position(wanted);
    long length = limit(group.get(group.size() - 1)) - position;
    // Without our extras the section's place is known only to the object's own index block.
    Supplier<byte[]> get =
        wanted.record.wal() == null
            ? () -> storage.objects().get(key)
            : () -> storage.objects().get(key, position, Math.toIntExact(length));
    hold(
        group,
        new Download(position, length, storage.async(() -> storage.retrying(get)), group.size()));
  }

  private void hold(List<Segment> group, Download download) {
    for (Segment segment : group) {
      segment.download = download;
      stopWaiting(segment);
    }
    heldBytes += download.length;
    downloads++;
  }

  /** The run of waiting sections, with only small gaps between them, that holds this one. */
  private List<Segment> neighbours(Segment wanted) {
    List<Segment> sections =
        new ArrayList<>(requireNonNull(waitingByObject.get(wanted.record.location())));
    sections.sort(Comparator.comparingLong(Prefetcher::position));
    int first = sections.indexOf(wanted);
    int last = first;
    while (first > 0 && isNear(sections.get(first - 1), sections.get(first))) {
      first--;
    }
    while (last + 1 < sections.size() && isNear(sections.get(last), sections.get(last + 1))) {
      last++;
    }
    return sections.subList(first, last + 1);
  }

  private void stopWaiting(Segment segment) {
    if (waiting.remove(segment) && openers.remove(segment) == null) {
      waitingByObject.computeIfPresent(
          segment.record.location(),
          (location, segments) -> segments.remove(segment) && segments.isEmpty() ? null : segments);
    }
  }

  private static boolean isNear(Segment before, Segment after) {
    return position(after) - limit(before) <= MAX_GAP_BYTES;
  }

  private static long position(Segment segment) {
    WalExtras wal = segment.record.wal();
    return wal == null ? 0 : wal.position();
  }

  private static long limit(Segment segment) {
    IndexValue value = segment.record.value();
    return position(segment)
        + (segment.record.wal() == null ? value.fileSize() : value.payloadBytes());
  }
}
