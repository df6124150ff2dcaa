package dev.lakestream.mirror.internal;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.util.MathUtils;

/** The lanes of one task among so many. Each task works its own out, so none needs to be told. */
public record Share(int task, int tasks) {
  List<Integer> lanesOf(Topic topic) {
    int first = MathUtils.murmurHash(topic.name().hashCode()) % tasks;
    return IntStream.rangeClosed(0, (topic.partitions() - 1) / Lane.PARTITIONS)
        .filter(lane -> (first + lane) % tasks == task)
        .boxed()
        .toList();
  }
}
