package dev.lakestream.flink.internal.table.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.flink.LakestreamPartitioner;
import dev.lakestream.flink.internal.table.TableBinding;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.FlinkException;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** Finds the partitioner that {@code sink.partitioner} names. */
final class TablePartitioner {
  private TablePartitioner() {}

  /** Null for the default. */
  static @Nullable LakestreamPartitioner<RowData> of(TableBinding table, ClassLoader classLoader) {
    String name = table.options().get(SinkOptions.PARTITIONER);
    return switch (name) {
      case "default" -> null;
      case "fixed" -> LakestreamPartitioner.fixed();
      case "round-robin" -> {
        if (hasKeys(table)) {
          throw INVALID.error(
              "Cannot write to %s with 'sink.partitioner' = 'round-robin': it would scatter each key's records. Remove it, or write without 'key.fields'.",
              table);
        }
        yield LakestreamPartitioner.roundRobin();
      }
      default -> instantiate(name, classLoader);
    };
  }

  private static boolean hasKeys(TableBinding table) {
    return (table.view() instanceof TableBinding.Formatted formatted && formatted.key() != null)
        || table.streams().stream().anyMatch(stream -> !stream.keyColumns().isEmpty());
  }

  @SuppressWarnings("unchecked") // a class object does not tell its type argument
  private static LakestreamPartitioner<RowData> instantiate(String name, ClassLoader classLoader) {
    try {
      return InstantiationUtil.instantiate(name, LakestreamPartitioner.class, classLoader);
    } catch (FlinkException | RuntimeException e) {
      throw INVALID.error(
          e,
          "Cannot set option 'sink.partitioner' to '%s'. Use default, fixed, round-robin, or a public class on the job's classpath that implements %s and has a constructor with no arguments.",
          name,
          LakestreamPartitioner.class.getName());
    }
  }
}
