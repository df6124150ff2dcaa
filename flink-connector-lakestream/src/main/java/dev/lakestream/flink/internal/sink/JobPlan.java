package dev.lakestream.flink.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * What is settled when a job's graph is made. The names that it gives survive a failover, and are
 * otherwise unique. That takes three parts: a job id can be used again, a graph can be submitted
 * again, and one sink object can be attached to several data streams.
 */
record JobPlan(Protocol protocol, UUID graph) implements Serializable {
  /** The lineage of a writer that inherits no state: at the start, or after a scale-up. */
  UUID firstLineage(WriterInitContext writer) {
    // After a rescale, a lineage that this index began earlier may belong to another subtask.
    long checkpoint = writer.getRestoredCheckpointId().orElse(0);
    return name(
        writer, "writer-" + writer.getTaskInfo().getIndexOfThisSubtask() + "-" + checkpoint);
  }

  /** The name under which {@link Protocol#COMMIT_AT_END} commits. */
  UUID decision(WriterInitContext writer) {
    return name(writer, "decision");
  }

  private UUID name(WriterInitContext writer, String role) {
    // The only place where Flink's public API shows a writer its operator's id.
    String operator = requireNonNull(writer.metricGroup().getAllVariables().get("<operator_id>"));
    String name = graph + "/" + writer.getJobInfo().getJobId() + "/" + operator + "/" + role;
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
  }
}
