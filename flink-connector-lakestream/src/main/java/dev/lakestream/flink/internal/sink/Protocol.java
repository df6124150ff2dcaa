package dev.lakestream.flink.internal.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.WithBoundedness;

/** When records become visible. */
enum Protocol {
  /** At each flush: at least once. */
  DIRECT,
  /** When a checkpoint completes, each writer's transaction on its own. */
  COMMIT_ON_CHECKPOINT,
  /** When the input ends, every writer's transaction under one decision. */
  COMMIT_AT_END;

  static Protocol choose(SinkConfig config, DataStream<?> input) {
    DeliveryGuarantee guarantee = config.guarantee();
    if (guarantee != null && guarantee != DeliveryGuarantee.EXACTLY_ONCE) {
      return DIRECT;
    }
    if (config.warehouse().isAttached()) {
      if (guarantee != null) {
        throw INVALID.error(
            "Cannot write exactly once to %s: the warehouse is an attached cluster's, whose compactor and cleaner know nothing of our transactions. Write at least once.",
            config.streams());
      }
      return DIRECT;
    }
    StreamExecutionEnvironment environment = input.getExecutionEnvironment();
    if (runsInBatchMode(environment)) {
      return COMMIT_AT_END;
    }
    if (environment.getCheckpointConfig().isCheckpointingEnabled()) {
      return COMMIT_ON_CHECKPOINT;
    }
    if (guarantee == null) {
      return DIRECT;
    }
    if (allBounded(List.of(input.getTransformation()))) {
      return COMMIT_AT_END;
    }
    throw INVALID.error(
        "Cannot write exactly once to %s: the input is unbounded and checkpoints are off, so no record would ever appear. Set 'execution.checkpointing.interval', or use the at-least-once delivery guarantee.",
        config.streams());
  }

  private static boolean runsInBatchMode(StreamExecutionEnvironment environment) {
    RuntimeExecutionMode mode = environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE);
    return mode == RuntimeExecutionMode.BATCH
        || (mode == RuntimeExecutionMode.AUTOMATIC && allBounded(environment.getTransformations()));
  }

  private static boolean allBounded(List<Transformation<?>> transformations) {
    return transformations.stream()
        .flatMap(transformation -> transformation.getTransitivePredecessors().stream())
        .noneMatch(
            upstream ->
                upstream instanceof WithBoundedness source
                    && source.getBoundedness() != Boundedness.BOUNDED);
  }
}
