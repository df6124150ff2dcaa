package dev.lakestream.internal.read.plan;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** Finds records by their own timestamps, in many partitions side by side. */
final class TimestampSearch {
  private TimestampSearch() {}

  static Map<Integer, Long> run(
      Storage storage, StreamDescriptor stream, Map<Integer, Long> millisByPartition) {
    ToLongFunction<LogSlice> wanted =
        slice -> requireNonNull(millisByPartition.get(slice.partition()));
    Map<Integer, Long> found = new TreeMap<>();
    List<LogSlice> unsearched =
        storage.inParallel(
            millisByPartition.keySet(),
            partition ->
                new LogSlice(
                    stream,
                    partition,
                    storage.retrying(() -> TrimMarks.fetch(storage, stream.log(partition))),
                    LogIndex.UNBOUNDED));
    // The first candidate holds the record, unless it is void or the record is trimmed.
    while (!unsearched.isEmpty()) {
      List<LogSlice> candidates =
          storage
              .inParallel(unsearched, rest -> candidate(storage, rest, wanted.applyAsLong(rest)))
              .stream()
              .flatMap(Optional::stream)
              .toList();
      search(storage, candidates, wanted, found);
      unsearched =
          candidates.stream()
              .filter(searched -> !found.containsKey(searched.partition()))
              .map(searched -> searched.between(searched.until(), LogIndex.UNBOUNDED))
              .toList();
    }
    return found;
  }

  private static Optional<LogSlice> candidate(Storage storage, LogSlice rest, long millis) {
    long micros = Math.max(0, Math.min(millis, Long.MAX_VALUE / 1000)) * 1000;
    Filter lateEnough =
        millis > 0 ? Filter.compare(StreamColumns.TIMESTAMP, Filter.Op.GE, micros) : Filter.ALL;
    return new LogIndex(storage, rest.log())
        .records(rest.from(), rest.until())
        .filter(record -> record.maxTimestamp() >= millis)
        .findFirst()
        .map(record -> rest.within(record).where(lateEnough));
  }

  private static void search(
      Storage storage,
      List<LogSlice> slices,
      ToLongFunction<LogSlice> wanted,
      Map<Integer, Long> found) {
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofEnvelopes(storage, TrimPolicy.SKIP, ScanListener.NONE)) {
      slices.forEach(slice -> scanner.add(Integer.toString(slice.partition()), slice));
      for (Fetched<RecordBatch> step = scanner.take(); step != null; step = scanner.take()) {
        RecordBatch batch = step.batch();
        long millis = wanted.applyAsLong(step.slice());
        for (int row = 0; batch != null && row < batch.size(); row++) {
          if (batch.timestampMillis(row) >= millis) {
            found.put(step.slice().partition(), batch.offsets().get(row));
            scanner.remove(step.id());
            break;
          }
        }
      }
    }
  }
}
