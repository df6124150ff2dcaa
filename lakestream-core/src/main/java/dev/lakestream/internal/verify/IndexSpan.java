package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.IndexSlot;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a log's index that end in (start, end], as a repair reads and replaces them.
 *
 * @param next the key after those
 */
record IndexSpan(
    Storage storage,
    LogRef log,
    long start,
    long end,
    List<IndexSlot> slots,
    @Nullable IndexSlot next) {
  static IndexSpan fetch(Storage storage, LogRef log, long start, long end) {
    List<IndexSlot> slots = new ArrayList<>();
    Optional<IndexSlot> slot = IndexSlot.find(storage, log, start);
    while (slot.isPresent() && slot.get().key().endOffset() <= end) {
      slots.add(slot.get());
      slot = IndexSlot.find(storage, log, slot.get().key().endOffset());
    }
    return new IndexSpan(storage, log, start, end, slots, slot.orElse(null));
  }

  /** The readable records that hold any of its offsets. */
  List<IndexRecord> records() {
    return Stream.concat(slots.stream(), Stream.ofNullable(next))
        .flatMap(slot -> Stream.ofNullable(slot.record()))
        .filter(record -> record.baseOffset() < end)
        .toList();
  }

  /**
   * Puts one record in place of all. It fails if the last of them has changed since it was read.
   */
  void replace(IndexValue value) {
    IndexSlot last = slots.isEmpty() ? null : slots.get(slots.size() - 1);
    boolean exists = last != null && last.key().endOffset() == end;
    IndexKey key =
        last != null && exists ? last.key() : new IndexKey(log.logId(), end, cumulativeSize(value));
    long version = last != null && exists ? last.version() : MetadataStore.ABSENT;
    if (storage.metadata().putIf(key.toKey(), value.toBytes(), version).isEmpty()) {
      throw UNAVAILABLE.error(
          "Cannot repair offsets %d to %d of %s: their index records changed meanwhile. Stop the materialization job, and try again.",
          start, end - 1, log);
    }
    // Only now, so that no offset is left uncovered.
    slots.stream()
        .filter(slot -> !slot.key().equals(key))
        .forEach(slot -> storage.metadata().deleteIf(slot.key().toKey(), slot.version()));
  }

  /** Compaction subtracts these running totals, so they must never fall. */
  private long cumulativeSize(IndexValue value) {
    Key key = new IndexKey(log.logId(), start, Long.MAX_VALUE).toKey();
    long before =
        storage
            .retrying(() -> storage.metadata().floor(key))
            .filter(entry -> IndexKey.belongsTo(entry.key(), log.logId()))
            .map(entry -> IndexKey.parse(entry.key()).cumulativeSize())
            .orElse(0L);
    IndexRecord after = next == null ? null : next.record();
    // A range that took over the key of a section may have more bytes than that key counts.
    return after != null && after.baseOffset() == end
        ? Math.max(before, after.key().cumulativeSize() - after.value().payloadBytes())
        : before + value.payloadBytes();
  }
}
