package dev.lakestream.internal.journal;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The ranges that belong in a stream's tables at one position of its journal. */
public record LiveFiles(long position, List<CompactedRange> inTables) {
  /** From the index. Fails as {@code UNAVAILABLE} if a removal comes between. */
  public static LiveFiles fetch(Storage storage, StreamDescriptor stream) {
    Journal journal = new Journal(storage, stream.ref());
    JournalEntry last = journal.fetchLast();
    new IndexFollower(storage).follow(stream, journal, last);
    Set<Long> logIds = new HashSet<>(stream.logIds());
    if (!logIds.containsAll(last.compactedOffsets().keySet())) {
      throw changing(stream);
    }
    List<CompactedRange> ranges = new ArrayList<>();
    for (List<IndexRecord> records :
        storage.inParallel(
            stream.logs(),
            log ->
                new LogIndex(storage, log)
                    .recordsForUpkeep(
                        last.tableStart(log.logId()), last.compactedOffset(log.logId()))
                    .toList())) {
      for (IndexRecord record : records) {
        CompactedExtras compacted = record.compacted();
        if (compacted == null || compacted.journalPosition() > last.position()) {
          throw changing(stream);
        }
        ranges.add(compacted.range());
      }
    }
    if (!confirm(storage, stream, ranges).containsAll(ranges)) {
      throw changing(stream);
    }
    return new LiveFiles(last.position(), ranges);
  }

  /** Those of the ranges that the index is proven to hold. */
  static Set<CompactedRange> confirm(
      Storage storage, StreamDescriptor stream, List<CompactedRange> ranges) {
    return storage
        .inParallel(
            ranges,
            range ->
                Optional.of(range).filter(new LogIndex(storage, range.log(stream.id()))::confirm))
        .stream()
        .flatMap(Optional::stream)
        .collect(Collectors.toSet());
  }

  private static LakestreamException changing(StreamDescriptor stream) {
    return LakestreamException.Kind.UNAVAILABLE.error(
        "Cannot list the files of stream %s: they changed meanwhile. Try again.", stream.id());
  }
}
