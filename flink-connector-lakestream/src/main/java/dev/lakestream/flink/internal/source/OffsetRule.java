package dev.lakestream.flink.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Storage;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Picks an offset in each partition of a stream, to start or to stop at. */
public sealed interface OffsetRule extends Serializable {
  /** An offset for each of these logs of the stream. Each is in its log, or is its end. */
  List<Long> resolve(Storage storage, StreamDescriptor stream, List<LogRef> logs);

  /** The same for all partitions, in their order. */
  default List<Long> resolve(Storage storage, StreamDescriptor stream) {
    return resolve(storage, stream, stream.logs());
  }

  /** The first offset that has not been trimmed. */
  record Earliest() implements OffsetRule {
    @Override
    public List<Long> resolve(Storage storage, StreamDescriptor stream, List<LogRef> logs) {
      return storage.inParallel(logs, log -> earliest(storage, log));
    }
  }

  /** The offset that the next record will get. */
  record Latest() implements OffsetRule {
    @Override
    public List<Long> resolve(Storage storage, StreamDescriptor stream, List<LogRef> logs) {
      return storage.inParallel(logs, log -> latest(storage, log));
    }
  }

  /** The first record with this timestamp or a later one; if there is none, the end. */
  record AtTimestamp(long millis) implements OffsetRule {
    @Override
    public List<Long> resolve(Storage storage, StreamDescriptor stream, List<LogRef> logs) {
      // The ends come first, so that a record written during the search is not passed over.
      List<Long> ends = new Latest().resolve(storage, stream, logs);
      Map<Integer, Long> found =
          Offsets.findByTimestamp(
              storage,
              stream,
              logs.stream().collect(Collectors.toMap(LogRef::partition, log -> millis)));
      return IntStream.range(0, logs.size())
          .mapToObj(i -> found.getOrDefault(logs.get(i).partition(), ends.get(i)))
          .toList();
    }
  }

  /** What to do in a partition that does not have the cursor, as Kafka's reset strategy. */
  enum Reset {
    EARLIEST,
    LATEST,
    FAIL
  }

  /** Where a cursor is. */
  record AtCursor(String name, Reset reset) implements OffsetRule {
    public AtCursor(String name) {
      this(name, Reset.EARLIEST);
    }

    @Override
    public List<Long> resolve(Storage storage, StreamDescriptor stream, List<LogRef> logs) {
      return storage.inParallel(
          logs,
          log ->
              checkedOrElse(
                  storage,
                  log,
                  storage.retrying(() -> new Cursors(storage, log).find(name)),
                  missing -> reset(storage, missing)));
    }

    private long reset(Storage storage, LogRef log) {
      return switch (reset) {
        case EARLIEST -> earliest(storage, log);
        case LATEST -> latest(storage, log);
        case FAIL ->
            throw NOT_FOUND.error(
                "There is no cursor '%s' in %s. Set the cursor there, or let a missing one stand for the earliest or the latest offset.",
                name, log);
      };
    }
  }

  /** Offsets by stream and partition; the earliest offset in a partition that is not listed. */
  record Specific(Map<StreamId, Map<Integer, Long>> offsets) implements OffsetRule {
    @Override
    public List<Long> resolve(Storage storage, StreamDescriptor stream, List<LogRef> logs) {
      Map<Integer, Long> given = offsets.getOrDefault(stream.id(), Map.of());
      // Refuses a partition that the stream does not have.
      given.keySet().forEach(stream::log);
      return storage.inParallel(
          logs,
          log ->
              checkedOrElse(
                  storage,
                  log,
                  Optional.ofNullable(given.get(log.partition())),
                  unlisted -> earliest(storage, unlisted)));
    }
  }

  private static long checkedOrElse(
      Storage storage, LogRef log, Optional<Long> offset, ToLongFunction<LogRef> otherwise) {
    offset.ifPresent(found -> Offsets.checkExists(storage, log, found));
    return offset.orElseGet(() -> otherwise.applyAsLong(log));
  }

  private static long earliest(Storage storage, LogRef log) {
    return storage.retrying(() -> TrimMarks.fetch(storage, log));
  }

  private static long latest(Storage storage, LogRef log) {
    return storage.retrying(new LogIndex(storage, log)::fetchEndOffset);
  }
}
