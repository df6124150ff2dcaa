package dev.lakestream.mirror.internal;

import dev.lakestream.mirror.internal.Progress.Count;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** Lays the job out: each task mirrors its share, and at the end their counts are added up. */
public final class Topology {
  private Topology() {}

  public static void define(StreamExecutionEnvironment environment, MirrorSettings settings) {
    Configuration changes = new Configuration();
    if (environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        != RuntimeExecutionMode.STREAMING) {
      changes.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);
    }
    // Without checkpoints, Flink's default is to fail the job when a TaskManager is lost.
    if (!settings.once()
        && environment
            .getConfiguration()
            .getOptional(RestartStrategyOptions.RESTART_STRATEGY)
            .isEmpty()) {
      changes.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
    }
    environment.configure(changes);
    environment
        .fromSource(
            new MirrorSource(settings),
            WatermarkStrategy.noWatermarks(),
            "Mirror",
            Types.TUPLE(Types.STRING, Types.LONG))
        .uid("lakestream-mirror")
        .flatMap(new Tally(), Types.VOID)
        .name("Tally")
        .uid("lakestream-mirror-tally");
  }

  /** What a job with {@code --once} has done. */
  public static String summarize(JobExecutionResult result) {
    ToLongFunction<Count> total =
        count -> Objects.requireNonNullElse(result.getAccumulatorResult(count.metric), 0L);
    return ("Copied %s records from %s partitions, and skipped %s deleted offsets and %s invalid records."
            + " Cursors, by partition: %s exact, %s behind their group, %s taken over.")
        .formatted(
            total.applyAsLong(Count.RECORDS),
            total.applyAsLong(Count.PARTITIONS),
            total.applyAsLong(Count.DELETED_OFFSETS),
            total.applyAsLong(Count.INVALID_RECORDS),
            total.applyAsLong(Count.EXACT_CURSORS),
            total.applyAsLong(Count.LAGGING_CURSORS),
            total.applyAsLong(Count.TAKEN_CURSORS));
  }

  private static final class Tally extends RichFlatMapFunction<Tuple2<String, Long>, Void> {
    private static final long serialVersionUID = 1L;

    @Override
    public void flatMap(Tuple2<String, Long> count, Collector<Void> nothing) {
      getRuntimeContext().getLongCounter(count.f0).add(count.f1);
    }
  }
}
