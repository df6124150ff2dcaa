package dev.lakestream.internal.compact;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.IndexScan;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.StagingFloors;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAccumulator;

/**
 * For each partition, the offset below which nobody will look for the first copy of an object. Only
 * there may the record of an append be forgotten.
 *
 * <p>An offset qualifies if no transaction and no uncompacted index record has a floor below it. A
 * committer that has outlived its transaction can still put a record until its deadline, so the
 * offset must qualify twice, that far apart.
 */
final class SettledOffsets {
  private static final long CLOCK_SKEW_MILLIS = Duration.ofMinutes(5).toMillis();

  private final Storage storage;
  private final StreamDescriptor stream;
  private final Documents<State> states;

  /** By partition. {@code seen} qualified at that time. */
  private record State(Map<Integer, Long> settled, Map<Integer, Long> seen, long seenMillis) {}

  SettledOffsets(Storage storage, StreamDescriptor stream) {
    this.storage = storage;
    this.stream = stream;
    this.states = new Documents<>(storage, State.class);
  }

  long fetch(int partition) {
    return states
        .find(key())
        .map(stored -> stored.value().settled().getOrDefault(partition, 0L))
        .orElse(0L);
  }

  /** Looks again if it is time to, and returns the offsets by partition. 0 is left out. */
  Map<Integer, Long> advance(JournalEntry journal) {
    Optional<Documents.Stored<State>> stored = states.find(key());
    State before = stored.map(Documents.Stored::value).orElse(new State(Map.of(), Map.of(), 0));
    Map<Integer, Long> compacted = new TreeMap<>();
    stream
        .logs()
        .forEach(log -> compacted.put(log.partition(), journal.compactedOffset(log.logId())));
    compacted.values().removeIf(offset -> offset == 0);
    if (compacted.equals(before.settled())
        || storage.now() - before.seenMillis()
            < StagingFloors.DEADLINE_MILLIS + CLOCK_SKEW_MILLIS) {
      return before.settled();
    }
    // Transactions first, since their sections move from there into the index.
    Map<Integer, Long> staged = StagingFloors.fetch(storage, stream.ref());
    Map<Integer, Long> seen = new TreeMap<>();
    Map<Integer, Long> settled = new TreeMap<>(before.settled());
    List<Map.Entry<Integer, Long>> logs = List.copyOf(compacted.entrySet());
    List<Long> floors = storage.inParallel(logs, log -> lowestFloor(log.getKey(), log.getValue()));
    for (int i = 0; i < logs.size(); i++) {
      int partition = logs.get(i).getKey();
      long offset = logs.get(i).getValue();
      long lowest = Math.min(staged.getOrDefault(partition, offset), floors.get(i));
      seen.put(partition, lowest);
      settled.merge(
          partition, Math.min(lowest, before.seen().getOrDefault(partition, 0L)), Math::max);
    }
    long version = stored.map(Documents.Stored::version).orElse(MetadataStore.ABSENT);
    states.swap(key(), new State(settled, seen, storage.now()), version);
    return settled;
  }

  private long lowestFloor(int partition, long compacted) {
    LongAccumulator lowest = new LongAccumulator(Math::min, compacted);
    new IndexScan(storage, stream.log(partition), compacted)
        .advanceToProvenEnd(
            record -> {
              if (record.wal() != null && !record.isLate()) {
                lowest.accumulate(requireNonNull(record.wal()).floor());
              }
            });
    return lowest.get();
  }

  private Key key() {
    return Key.of("/lakestream/settled/" + stream.incarnation());
  }
}
