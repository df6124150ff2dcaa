package dev.lakestream.spark.internal.scan;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.Offsets;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** Where a read starts or ends, in each of its partitions. */
sealed interface Bound {
  /** Fails if it says too little, or too much, for a read of these partitions. */
  default void checkFits(List<Selection> selections) {}

  /** The offset in that partition, or none for the log's own start or end. */
  OptionalLong find(Storage storage, StreamDescriptor stream, int partition);

  /** The log's own start or end. */
  record Edge() implements Bound {
    @Override
    public OptionalLong find(Storage storage, StreamDescriptor stream, int partition) {
      return OptionalLong.empty();
    }
  }

  /** The first record of that time or a later one; past the end if there is none. */
  record Time(long millis) implements Bound {
    @Override
    public OptionalLong find(Storage storage, StreamDescriptor stream, int partition) {
      return OptionalLong.of(
          Offsets.findByTimestamp(storage, stream, partition, millis).orElse(Long.MAX_VALUE));
    }
  }

  /**
   * Offsets that the user listed in an option.
   *
   * @param edge the number that stands for the log's own start or end
   */
  record Listed(String option, long edge, Map<StreamId, Map<Integer, Long>> offsets)
      implements Bound {
    @Override
    public void checkFits(List<Selection> selections) {
      Map<String, List<Integer>> read = new TreeMap<>();
      selections.forEach(each -> read.put(each.stream().id().toString(), each.partitions()));
      Map<String, List<Integer>> listed = new TreeMap<>();
      offsets.forEach(
          (stream, each) ->
              listed.put(stream.toString(), each.keySet().stream().sorted().toList()));
      if (!listed.equals(read)) {
        throw INVALID.error(
            "Option '%s' lists the partitions %s, but the read covers %s. List exactly those, with %d where there is no limit.",
            option, listed, read, edge);
      }
    }

    @Override
    public OptionalLong find(Storage storage, StreamDescriptor stream, int partition) {
      long offset = requireNonNull(requireNonNull(offsets.get(stream.id())).get(partition));
      if (offset == edge) {
        return OptionalLong.empty();
      }
      Offsets.checkExists(storage, stream.log(partition), offset);
      return OptionalLong.of(offset);
    }
  }
}
