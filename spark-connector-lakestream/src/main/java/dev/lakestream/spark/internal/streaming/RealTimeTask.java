package dev.lakestream.spark.internal.streaming;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.LogSlice;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.connector.read.InputPartition;

/** The partitions that one task follows for the length of a real-time batch. */
record RealTimeTask(List<Start> starts) implements InputPartition {
  record Start(StreamDescriptor stream, int partition, long offset) implements Serializable {}

  /** A task that had to wait for a core would find its time over, so tasks share partitions. */
  static InputPartition[] plan(List<LogSlice> unread, int cores) {
    int count = Math.min(unread.size(), cores);
    InputPartition[] tasks = new InputPartition[count];
    Arrays.setAll(
        tasks,
        task ->
            new RealTimeTask(
                IntStream.iterate(task, i -> i < unread.size(), i -> i + count)
                    .mapToObj(unread::get)
                    .map(slice -> new Start(slice.stream(), slice.partition(), slice.from()))
                    .toList()));
    return tasks;
  }
}
