package dev.lakestream.flink.internal.source;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.Offsets;
import dev.lakestream.internal.store.Storage;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Picks an offset in each partition of a stream, to start or to stop at. */
public sealed interface OffsetRule extends Serializable {
  /** The offsets, in partition order. Each is in its log, or is its end. */
  List<Long> resolve(Storage storage, StreamDescriptor stream);

  /** The first offset that has not been trimmed. */
  record Earliest() implements OffsetRule {
    @Override
    public List<Long> resolve(Storage storage, StreamDescriptor stream) {
      return Offsets.earliest(storage, stream);
    }
  }

  /** The offset that the next record will get. */
  record Latest() implements OffsetRule {
    @Override
    public List<Long> resolve(Storage storage, StreamDescriptor stream) {
      return Offsets.latest(storage, stream);
    }
  }

  /** The first record with this timestamp or a later one; if there is none, the end. */
  record AtTimestamp(long millis) implements OffsetRule {
    @Override
    public List<Long> resolve(Storage storage, StreamDescriptor stream) {
      // The ends come first, so that a record written during the search is not passed over.
      List<Long> ends = Offsets.latest(storage, stream);
      // Not on the storage's executor: a search waits for downloads that run there.
      return IntStream.range(0, ends.size())
          .mapToObj(p -> Offsets.findByTimestamp(storage, stream, p, millis).orElse(ends.get(p)))
          .toList();
    }
  }

  /** Where a cursor is; the earliest offset in a partition that does not have it. */
  record AtCursor(String name) implements OffsetRule {
    @Override
    public List<Long> resolve(Storage storage, StreamDescriptor stream) {
      return givenOrEarliest(
          storage, stream, log -> storage.retrying(() -> new Cursors(storage, log).find(name)));
    }
  }

  /** Offsets by stream and partition; the earliest offset in a partition that is not listed. */
  record Specific(Map<StreamId, Map<Integer, Long>> offsets) implements OffsetRule {
    @Override
    public List<Long> resolve(Storage storage, StreamDescriptor stream) {
      Map<LogRef, Long> given = new HashMap<>();
      offsets
          .getOrDefault(stream.id(), Map.of())
          .forEach((partition, offset) -> given.put(stream.log(partition), offset));
      return givenOrEarliest(storage, stream, log -> Optional.ofNullable(given.get(log)));
    }
  }

  private static List<Long> givenOrEarliest(
      Storage storage, StreamDescriptor stream, Function<LogRef, Optional<Long>> given) {
    List<Long> earliest = Offsets.earliest(storage, stream);
    return storage.inParallel(
        stream.logs(),
        log -> {
          Optional<Long> offset = given.apply(log);
          offset.ifPresent(found -> Offsets.checkExists(storage, log, found));
          return offset.orElse(earliest.get(log.partition()));
        });
  }
}
