package dev.lakestream.flink.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.UUID;
import org.apache.flink.api.common.JobID;

/**
 * What is settled when a job's graph is made. The names that it gives survive a failover, and
 * differ between jobs: a job id alone can be used again, and a graph can be submitted again.
 */
record JobPlan(Protocol protocol, UUID graph) implements Serializable {
  /** The lineage of a writer that starts with no checkpoint behind it. */
  UUID firstLineage(JobID job, int subtask) {
    return name(job, "writer-" + subtask);
  }

  /** The name under which {@link Protocol#COMMIT_AT_END} commits. */
  UUID decision(JobID job) {
    return name(job, "decision");
  }

  private UUID name(JobID job, String role) {
    return UUID.nameUUIDFromBytes((graph + "/" + job + "/" + role).getBytes(UTF_8));
  }
}
