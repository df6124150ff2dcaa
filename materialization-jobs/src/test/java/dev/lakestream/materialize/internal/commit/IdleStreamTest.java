package dev.lakestream.materialize.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.LastErrors;
import dev.lakestream.internal.store.CountedStores;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.compact.StreamPlan;
import dev.lakestream.materialize.internal.compact.TaskSplit;
import dev.lakestream.materialize.internal.run.Chores;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;

class IdleStreamTest extends WarehouseTest {
  @Test
  void causesNoWriteAndItsPlansReadNoObject() {
    StreamDescriptor stream =
        warehouse.create("orders", "id INT", "retention", "30 d", "table.formats", "iceberg,delta");
    warehouse.write(stream, 0, "{\"id\":1}");
    warehouse.sound().materializer().compactAll(stream);
    AtomicInteger writes = new AtomicInteger();
    Warehouse watched =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public Entry put(Key key, byte[] value) {
                    writes.incrementAndGet();
                    return super.put(key, value);
                  }

                  @Override
                  public Optional<Entry> putIf(Key key, byte[] value, long version) {
                    writes.incrementAndGet();
                    return super.putIf(key, value, version);
                  }
                });
    AtomicInteger objectReads = new AtomicInteger();
    AtomicInteger metadataReads = new AtomicInteger();
    List<TaskSplit> tasks = new ArrayList<>();
    WarehouseConfig config = WarehouseConfig.of(Map.of("warehouse", warehouse.folder.toString()));
    try (Chores chores = new Chores(config, Throwable::printStackTrace)) {
      StreamPlan plan =
          new StreamPlan(
              CountedStores.of(
                  watched.storage(), objectReads::incrementAndGet, metadataReads::incrementAndGet),
              stream.ref(),
              chores.report(watched, stream.ref(), LastErrors.Step.TASK),
              tasks::add);
      StreamCommitter committer =
          new StreamCommitter(
              watched, stream.ref(), chores, new JobMetrics(new UnregisteredMetricsGroup()));
      for (int hour = 0; hour < 6; hour++) {
        if (hour == 3) {
          // By now its one append has been found settled.
          writes.set(0);
        }
        warehouse.clock.advance(Duration.ofHours(1));
        plan.plan(stream);
        assertThat(committer.finish((materializer, current) -> {})).isEmpty();
      }
      objectReads.set(0);
      metadataReads.set(0);
      plan.plan(stream);
    }

    assertThat(tasks).isEmpty();
    assertThat(writes).hasValue(0);
    assertThat(warehouse.table("orders").snapshots()).hasSize(1);
    assertThat(objectReads).hasValue(0);
    assertThat(metadataReads).hasValue(1 + stream.partitionCount());
  }
}
