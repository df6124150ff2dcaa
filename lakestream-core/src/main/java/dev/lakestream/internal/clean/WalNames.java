package dev.lakestream.internal.clean;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.IndexScan;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.ledger.LedgerObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The WAL objects and ledgers that the indexes of some streams name. It holds four bytes for each
 * index record, a hash: a collision only keeps an object until the other one is compacted.
 */
final class WalNames {
  private final Pass pass;
  private final Storage storage;
  private final Map<Long, IndexScan> scans = new HashMap<>();
  private final List<int[]> unsorted = new ArrayList<>();
  private int[] sorted = {};

  WalNames(Pass pass) {
    this.pass = pass;
    this.storage = pass.storage();
  }

  /** If this fails, it does not {@link #knows know} the stream's logs. */
  void scan(StreamDescriptor stream) {
    JournalEntry last = storage.retrying(new Journal(storage, stream.ref())::fetchLast);
    boolean applied =
        storage.retrying(() -> new IndexFollower(storage).fetchPosition(stream)) >= last.position();
    Map<Long, IndexScan> own = new HashMap<>();
    for (LogRef log : stream.logs()) {
      long from = applied ? last.compactedOffset(log.logId()) : 0;
      own.put(log.logId(), new IndexScan(storage, log, from));
    }
    add(own.values(), IndexScan::advance);
    scans.putAll(own);
  }

  boolean knows(long logId) {
    return scans.containsKey(logId);
  }

  /** Adds what a stale read has hidden of these logs, and all that was appended since. */
  void prove(Collection<Long> logIds) {
    add(
        logIds.stream().map(id -> requireNonNull(scans.get(id))).toList(),
        IndexScan::advanceToProvenEnd);
  }

  boolean mayName(String key) {
    if (!unsorted.isEmpty()) {
      unsorted.add(sorted);
      sorted = unsorted.stream().flatMapToInt(IntStream::of).sorted().toArray();
      unsorted.clear();
    }
    return Arrays.binarySearch(sorted, key.hashCode()) >= 0;
  }

  private void add(Collection<IndexScan> logs, BiConsumer<IndexScan, Consumer<IndexRecord>> step) {
    // A scan that has moved on must have told its names, even if another scan fails.
    List<IntStream.Builder> found = logs.stream().map(log -> IntStream.builder()).toList();
    List<IndexScan> inOrder = List.copyOf(logs);
    try {
      pass.inParallel(
          IntStream.range(0, inOrder.size()).boxed().toList(),
          place -> {
            step.accept(inOrder.get(place), record -> note(record, found.get(place)));
            return place;
          });
    } finally {
      unsorted.add(found.stream().flatMapToInt(IntStream.Builder::build).toArray());
    }
  }

  private static void note(IndexRecord record, IntStream.Builder hashes) {
    if (record.isWal()) {
      hashes.add(
          LedgerObject.at(record.location())
              .map(object -> object.ledger().toString())
              .orElseGet(() -> WalSection.objectKey(record.location()))
              .hashCode());
    }
  }
}
