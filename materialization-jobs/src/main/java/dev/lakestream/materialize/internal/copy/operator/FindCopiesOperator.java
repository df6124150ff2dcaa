package dev.lakestream.materialize.internal.copy.operator;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamCopies;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.copy.CopyFile;
import dev.lakestream.materialize.internal.run.Scope;
import dev.lakestream.materialize.internal.run.StreamListing;
import dev.lakestream.materialize.internal.run.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls on each copy again and again; or once, when its input has ended and all is compacted. It
 * has no use for the input's elements.
 */
@SuppressWarnings("NullAway.Init")
public // Flink calls open() first.
final class FindCopiesOperator extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<byte[], byte[]>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(FindCopiesOperator.class);
  private static final Duration TICK = Duration.ofMillis(250);

  /** While there is no copy, it looks for one less often than the planner looks for records. */
  private static final int PAUSES_WITH_NO_COPY = 8;

  private final WarehouseConfig warehouseConfig;
  private final Scope scope;
  private final CopyFile file;

  private transient Worker worker;
  private transient StreamListing listing;
  private transient Set<CopyCall> unsent;
  private transient List<CopyCall> known;
  private transient long idleUntilMillis;

  public FindCopiesOperator(WarehouseConfig warehouseConfig, Scope scope, CopyFile file) {
    this.warehouseConfig = warehouseConfig;
    this.scope = scope;
    this.file = file;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the task.
  public void open() throws Exception {
    super.open();
    worker = new Worker("copy-finder", warehouseConfig);
    listing = new StreamListing(scope);
    unsent = ConcurrentHashMap.newKeySet();
    known = List.of();
    if (scope instanceof Scope.Matching) {
      worker.repeat(TICK, this::look, getContainingTask().getEnvironment()::failExternally);
      getProcessingTimeService().scheduleWithFixedDelay(now -> send(), 0, TICK.toMillis());
    }
  }

  private void look(Warehouse warehouse) {
    long now = warehouse.storage().now();
    Optional<List<StreamDescriptor>> streams =
        now < idleUntilMillis ? Optional.empty() : listing.poll(warehouse);
    if (streams.isEmpty()) {
      return;
    }
    try {
      List<CopyCall> found = find(warehouse, streams.get());
      // One that has gone gets a last call, at which it finds that out.
      unsent.addAll(known);
      unsent.addAll(found);
      known = found;
    } catch (LakestreamException e) {
      LOG.warn("Will retry listing the copies. {}", e.getMessage(), e);
    }
    if (known.isEmpty()) {
      long pause =
          streams.get().stream()
              .mapToLong(StreamListing::pauseMillis)
              .min()
              .orElse(TICK.toMillis());
      idleUntilMillis = now + PAUSES_WITH_NO_COPY * pause;
    }
  }

  private List<CopyCall> find(Warehouse warehouse, List<StreamDescriptor> streams) {
    List<CopyCall> found = new ArrayList<>();
    Map<String, Map<String, String>> defaults = new HashMap<>();
    for (StreamDescriptor stream : streams) {
      List<CopyPolicy> policies =
          stream.isAttached()
              ? file.copiesOf(stream)
              : StreamCopies.of(
                  defaults.computeIfAbsent(
                      stream.id().namespace(),
                      name -> StreamCopies.defaultsOf(warehouse.storage(), stream)),
                  stream);
      policies.forEach(policy -> found.add(CopyCall.of(stream.ref(), policy)));
    }
    return found;
  }

  private void send() {
    for (Iterator<CopyCall> calls = unsent.iterator(); calls.hasNext(); calls.remove()) {
      output.collect(new StreamRecord<>(calls.next().toBytes()));
    }
  }

  @Override
  public void processElement(StreamRecord<byte[]> element) {}

  @Override
  public void endInput() {
    if (scope instanceof Scope.Backlog) {
      unsent.addAll(
          Futures.await(worker.submit(warehouse -> find(warehouse, scope.find(warehouse)))));
      send();
    }
  }

  @Override
  public void close() throws Exception {
    if (worker != null) {
      worker.close();
    }
    super.close();
  }
}
