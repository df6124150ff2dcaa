package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.stream.Collectors.toMap;

import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Storage;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The place in one partition that a call's arguments name. It is never past the end.
 *
 * @param firstOffset the partition's trim mark
 */
record Target(LogRef log, long firstOffset, long offset) {
  static final String EARLIEST = "earliest";
  static final String LATEST = "latest";

  static final Parameter<Instant> TIME =
      Parameter.optional(
          "to_time",
          Instant.class,
          "To the first record with this timestamp or a later one, or to the end if there is none.");
  static final Parameter<Long> OFFSET =
      Parameter.optional("to_offset", Long.class, "To this offset. It needs `partition_id`.");
  static final Parameter<Integer> PARTITION =
      Parameter.optional("partition_id", Integer.class, "Only in this partition, and not in all.");

  /** Finds the place in every partition that the call is for. Changes nothing. */
  static List<Target> findAll(Call call, Parameter<String> position, List<String> positions) {
    call.requireOneOf(position, TIME, OFFSET);
    Optional<String> named = call.find(position).map(text -> text.toLowerCase(Locale.ROOT));
    if (named.isPresent() && !positions.contains(named.get())) {
      throw INVALID.error(
          "Cannot call %s on stream %s with %s '%s'. Use '%s'.",
          call.procedure(),
          call.stream().id(),
          position.name(),
          call.get(position),
          String.join("' or '", positions));
    }
    if (call.find(OFFSET).isPresent() && call.find(PARTITION).isEmpty()) {
      throw INVALID.error(
          "Cannot call %s on stream %s with to_offset alone: each partition has its own offsets. Give partition_id too.",
          call.procedure(), call.stream().id());
    }
    List<LogRef> logs =
        call.find(PARTITION)
            .map(partition -> List.of(call.stream().log(partition)))
            .orElseGet(call.stream()::logs);
    Storage storage = call.storage();
    boolean earliest = named.equals(Optional.of(EARLIEST));
    List<Target> targets = storage.inParallel(logs, log -> find(call, log, earliest));
    // The ends were fetched first, so a record that arrives during the search is not passed over.
    return call.find(TIME).map(time -> backTo(time, call, targets)).orElse(targets);
  }

  private static Target find(Call call, LogRef log, boolean earliest) {
    Storage storage = call.storage();
    long first = storage.retrying(() -> TrimMarks.fetch(storage, log));
    Optional<Long> offset = call.find(OFFSET);
    offset.ifPresent(given -> Offsets.checkExists(storage, log, given));
    return new Target(
        log,
        first,
        offset.orElseGet(
            () -> earliest ? first : new LogIndex(storage, log).fetchEndOffset(first)));
  }

  private static List<Target> backTo(Instant time, Call call, List<Target> ends) {
    Map<Integer, Long> found =
        Offsets.findByTimestamp(
            call.storage(),
            call.stream(),
            ends.stream().collect(toMap(end -> end.log.partition(), end -> time.toEpochMilli())));
    return ends.stream()
        .map(
            end -> {
              long offset = found.getOrDefault(end.log.partition(), end.offset);
              return new Target(end.log, end.firstOffset, Math.min(offset, end.offset));
            })
        .toList();
  }
}
