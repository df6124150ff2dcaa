package dev.lakestream.materialize.internal.copy.operator;

import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.copy.CopyFile;
import dev.lakestream.materialize.internal.copy.CopyTask;
import dev.lakestream.materialize.internal.copy.Targets;
import dev.lakestream.materialize.internal.run.PassFailure;
import dev.lakestream.materialize.internal.run.Tally;
import dev.lakestream.materialize.spi.Materializer;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs its share of the copies, off the task thread. It has no state, since each copy's place is in
 * its target. In one pass, it ends with its copies, and emits their failures.
 */
@SuppressWarnings("NullAway.Init")
public // Flink calls open() first.
final class CopyOperator extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<byte[], byte[]>, BoundedOneInput {
  /** The accumulator that has a line about each copy, for the client. */
  public static final String SUMMARY = "lakestream-copies";

  private static final long serialVersionUID = 1L;

  private final WarehouseConfig warehouseConfig;
  private final CopyFile file;
  private final boolean once;

  private transient @Nullable Warehouse warehouse;
  private transient @Nullable Targets targets;
  private transient CopyLanes lanes;
  private transient CopyMetrics copyMetrics;
  private transient Map<String, CopyLanes.Runner> runners;

  public CopyOperator(WarehouseConfig warehouseConfig, CopyFile file, boolean once) {
    this.warehouseConfig = warehouseConfig;
    this.file = file;
    this.once = once;
  }

  @Override
  public void open() throws Exception {
    super.open();
    lanes = new CopyLanes(warehouseConfig, getContainingTask().getEnvironment()::failExternally);
    copyMetrics = new CopyMetrics(getMetricGroup().addGroup("lakestream"));
    runners = new TreeMap<>();
  }

  @Override
  public void processElement(StreamRecord<byte[]> element) {
    CopyCall call = CopyCall.parse(element.getValue());
    for (CopyCall gone : lanes.takeGone()) {
      CopyLanes.Runner runner = runners.get(gone.id());
      if (runner != null && runner.isGone()) {
        copyMetrics.remove(gone);
        runners.remove(gone.id());
      }
    }
    runners.computeIfAbsent(call.id(), id -> start(call)).request(call);
  }

  private CopyLanes.Runner start(CopyCall call) {
    if (targets == null) {
      warehouse = Warehouse.open(warehouseConfig);
      targets =
          new Targets(
              warehouse, file, ServiceLoader.load(Materializer.class, getUserCodeClassloader()));
    }
    CopyTask task =
        new CopyTask(
            targets,
            call.stream(),
            call.copy(),
            once,
            text -> file.hideSecrets(warehouseConfig.hideSecrets(text)));
    copyMetrics.add(call, task);
    return lanes.runnerOf(call, task);
  }

  @Override
  public void endInput() {
    if (!once) {
      return;
    }
    ListAccumulator<String> summary = new ListAccumulator<>();
    for (CopyLanes.Runner runner : runners.values()) {
      CopyTask task = Futures.await(runner.rested());
      task.failure()
          .ifPresent(
              failure -> output.collect(new StreamRecord<>(PassFailure.of(failure).toBytes())));
      summary.add(
          runner.call().stream().id()
              + ": "
              + Tally.count(task.records(), "record")
              + " to copy "
              + runner.call().copy()
              + (task.leftOut() == 0 ? "" : ", and " + task.leftOut() + " left out"));
    }
    getRuntimeContext().addAccumulator(SUMMARY, summary);
  }

  @Override
  public void close() throws Exception {
    if (lanes != null) {
      lanes.close();
    }
    try (Warehouse opened = warehouse;
        Targets used = targets) {
      super.close();
    }
  }
}
