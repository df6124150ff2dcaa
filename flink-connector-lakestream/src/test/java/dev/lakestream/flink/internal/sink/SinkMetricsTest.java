package dev.lakestream.flink.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SinkMetricsTest extends SinkJobTest {
  @ParameterizedTest
  @EnumSource(names = {"AT_LEAST_ONCE", "EXACTLY_ONCE"})
  void aWriterReportsWhatItSendsAndWhatItCannot(DeliveryGuarantee guarantee) throws Exception {
    start(graph(checkpointed(), sink(guarantee), 1, GatedIds.ENDLESS));
    emitUpTo(10);
    checkpoint();
    awaitVisible(10);

    assertThat(List.of(writer("numRecordsSend"), writer("numRecordsOut"))).containsOnly(10L);
    assertThat(List.of(writer("numBytesSend"), writer("numBytesOut"))).containsOnly(20L);
    assertThat(writer("numRecordsOutErrors")).isZero();
    // A send can take under a millisecond.
    for (long count = 11; writer("currentSendTime") == 0; count++) {
      emitUpTo(count);
      checkpoint();
    }
    assertThat(writer("currentSendTime")).isBetween(1L, Duration.ofMinutes(2).toMillis());

    FaultySink.FAIL_AT_ID.set(GatedIds.next);
    assertThatThrownBy(this::runToEnd).hasStackTraceContaining("Injected sink failure");
    assertThat(List.of(writer("numRecordsOutErrors"), writer("numRecordsSendErrors")))
        .containsOnly(1L);
  }

  @Test
  void theCommitterCountsTransactions() throws Exception {
    start(graph(checkpointed(), sink(null), 1, GatedIds.ENDLESS));
    emitUpTo(10);
    savepoint();
    assertThat(committer("pendingCommittables")).isOne();

    emitUpTo(20);
    checkpoint();
    await(() -> committer("successfulCommittables") == 2);
    assertThat(committer("totalCommittables")).isEqualTo(2);
    assertThat(committer("failedCommittables")).isZero();

    emitUpTo(30);
    savepoint();
    catalog.dropStream(STREAM);
    checkpoint();
    assertThatThrownBy(this::awaitEnd).hasStackTraceContaining("default.ids was dropped");
    assertThat(committer("failedCommittables")).isOne();
  }

  private long writer(String name) {
    return read("Writer", name);
  }

  private long committer(String name) {
    return read("Committer", name);
  }

  private long read(String operator, String name) {
    Metric metric =
        metrics.findOperatorMetricGroups(job, operator).stream()
            .map(group -> metrics.getMetricsByGroup(group).get(name))
            .findFirst()
            .orElseThrow();
    return metric instanceof Counter counter
        ? counter.getCount()
        : ((Number) ((Gauge<?>) metric).getValue()).longValue();
  }
}
