package dev.lakestream.flink.internal.sink;

import dev.lakestream.flink.LakestreamPartitioner;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The built-in partitioners. */
public final class Partitioners {
  private Partitioners() {}

  /** See {@link LakestreamPartitioner#fixed()}. */
  public static final class Fixed<T> implements LakestreamPartitioner<T> {
    private static final long serialVersionUID = 1L;

    private int subtask;

    @Override
    public void open(int subtaskIndex, int subtaskCount) {
      subtask = subtaskIndex;
    }

    @Override
    public int partition(
        T element,
        byte @Nullable [] key,
        byte @Nullable [] value,
        String stream,
        int[] partitions) {
      return partitions[subtask % partitions.length];
    }
  }

  /** See {@link LakestreamPartitioner#roundRobin()}. */
  public static final class RoundRobin<T> implements LakestreamPartitioner<T> {
    private static final long serialVersionUID = 1L;

    // With one count for all, streams that take turns would each miss some partitions.
    private final Map<String, Integer> lastPlaces = new HashMap<>();
    private int subtask;

    @Override
    public void open(int subtaskIndex, int subtaskCount) {
      subtask = subtaskIndex;
    }

    @Override
    public int partition(
        T element,
        byte @Nullable [] key,
        byte @Nullable [] value,
        String stream,
        int[] partitions) {
      Integer last = lastPlaces.get(stream);
      int place = (last == null ? subtask : last + 1) % partitions.length;
      lastPlaces.put(stream, place);
      return partitions[place];
    }
  }
}
