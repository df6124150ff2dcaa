package dev.lakestream.materialize.internal.copy.operator;

import static java.util.Objects.requireNonNull;

import dev.lakestream.materialize.internal.commit.JobMetrics;
import dev.lakestream.materialize.internal.copy.CopyTask;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.metrics.MetricGroup;

/** A group of metrics for each copy that a subtask has. For one thread. */
final class CopyMetrics {
  private final MetricGroup parent;
  private final Map<String, MetricGroup> groups = new HashMap<>();

  CopyMetrics(MetricGroup parent) {
    this.parent = parent;
  }

  void add(CopyCall call, CopyTask task) {
    MetricGroup group = parent.addGroup("copy", call.stream().id() + "/" + call.copy());
    group.gauge("records", task::records);
    group.gauge("leftOut", task::leftOut);
    group.gauge("offsetLag", task::lag);
    group.gauge("failing", () -> task.failure().isPresent() ? 1L : 0L);
    groups.put(call.id(), group);
  }

  void remove(CopyCall call) {
    JobMetrics.close(requireNonNull(groups.remove(call.id())));
  }
}
