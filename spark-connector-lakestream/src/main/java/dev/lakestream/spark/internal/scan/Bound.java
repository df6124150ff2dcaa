package dev.lakestream.spark.internal.scan;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Where a read starts or ends, in each of its partitions. */
public sealed interface Bound {
  /** Kafka's numbers for a log's own start and end. */
  long EARLIEST = -2;

  long LATEST = -1;

  /** Fails if it says too little, or too much, for a read of these partitions. */
  default void checkFits(List<Selection> selections) {}

  /** The offset in each of the selection's partitions. */
  Map<Integer, Long> find(Storage storage, Selection selection, Extent extent);

  /** Every log's own start, or end. */
  record Edge(long which) implements Bound {
    @Override
    public Map<Integer, Long> find(Storage storage, Selection selection, Extent extent) {
      return each(selection, (which == EARLIEST ? extent.earliest() : extent.latest())::get);
    }
  }

  /** Offsets that the user listed in an option. */
  record Listed(String option, Map<StreamId, Map<Integer, Long>> offsets) implements Bound {
    @Override
    public void checkFits(List<Selection> selections) {
      checkLists(option, offsets, selections);
    }

    @Override
    public Map<Integer, Long> find(Storage storage, Selection selection, Extent extent) {
      Map<Integer, Long> listed = requireNonNull(offsets.get(selection.stream().id()));
      return each(
          selection,
          partition -> {
            long offset = requireNonNull(listed.get(partition));
            if (offset == EARLIEST || offset == LATEST) {
              return (offset == EARLIEST ? extent.earliest() : extent.latest()).get(partition);
            }
            if (offset > extent.latest().get(partition)) {
              Offsets.checkExists(storage, selection.stream().log(partition), offset);
            }
            return offset;
          });
    }
  }

  /**
   * The first record of that time or a later one.
   *
   * @param required whether a partition with no such record is an error; else its end is taken
   */
  record Time(String option, long millis, boolean required) implements Bound {
    @Override
    public Map<Integer, Long> find(Storage storage, Selection selection, Extent extent) {
      Map<Integer, Long> times = each(selection, partition -> millis);
      return new Times(option, Map.of(selection.stream().id(), times), required)
          .find(storage, selection, extent);
    }
  }

  /** As {@link Time}, with a time for each partition. */
  record Times(String option, Map<StreamId, Map<Integer, Long>> millis, boolean required)
      implements Bound {
    @Override
    public void checkFits(List<Selection> selections) {
      checkLists(option, millis, selections);
    }

    @Override
    public Map<Integer, Long> find(Storage storage, Selection selection, Extent extent) {
      StreamDescriptor stream = selection.stream();
      Map<Integer, Long> times = requireNonNull(millis.get(stream.id()));
      Map<Integer, Long> found = Offsets.findByTimestamp(storage, stream, times);
      return each(
          selection,
          partition -> {
            if (required && !found.containsKey(partition)) {
              throw INVALID.error(
                  "Option '%s' finds no record of time %d or later in %s. Set option 'startingOffsetsByTimestampStrategy' to latest to start such partitions at their end.",
                  option, times.get(partition), stream.log(partition));
            }
            return found.getOrDefault(partition, extent.latest().get(partition));
          });
    }
  }

  private static Map<Integer, Long> each(Selection selection, Function<Integer, Long> value) {
    return selection.partitions().stream().collect(Collectors.toMap(partition -> partition, value));
  }

  private static void checkLists(
      String option, Map<StreamId, Map<Integer, Long>> values, List<Selection> selections) {
    Map<String, List<Integer>> read = new TreeMap<>();
    selections.forEach(each -> read.put(each.stream().id().toString(), each.partitions()));
    Map<String, List<Integer>> listed = new TreeMap<>();
    values.forEach(
        (stream, each) -> listed.put(stream.toString(), each.keySet().stream().sorted().toList()));
    if (!listed.equals(read)) {
      throw INVALID.error(
          "Option '%s' lists the partitions %s, but the read covers %s. List exactly those.",
          option, listed, read);
    }
  }
}
