package dev.lakestream.materialize.internal.compact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.CompactionTask;
import dev.lakestream.internal.compact.MergeTask;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskQueueTest {
  private final TaskQueue queue = new TaskQueue();

  @Test
  void streamsTakeTurnsAndEachKeepsItsOrder() {
    IntStream.range(0, 4).forEach(from -> addCompaction("large", from));
    addCompaction("small", 0);

    assertThat(drain()).containsExactly("large 0", "small 0", "large 1", "large 2", "large 3");
  }

  @Test
  void freshDataGoesFirstButMergesAreNotStarved() {
    IntStream.range(0, 3)
        .forEach(i -> queue.add(TaskSplit.of(new MergeTask(stream("old"), List.of()))));
    IntStream.range(0, 4).forEach(from -> addCompaction("new", from));

    assertThat(drain())
        .containsExactly("new 0", "new 1", "new 2", "merge", "new 3", "merge", "merge");
  }

  private void addCompaction(String name, long from) {
    queue.add(TaskSplit.of(new CompactionTask(stream(name), 0, from, from + 1)));
  }

  private static StreamRef stream(String name) {
    return new StreamRef(StreamId.parse(name), name);
  }

  private List<String> drain() {
    List<String> order = new ArrayList<>();
    while (!queue.isEmpty()) {
      CompactionTask task = queue.remove().compaction();
      order.add(task == null ? "merge" : task.stream().id().name() + " " + task.from());
    }
    return order;
  }
}
