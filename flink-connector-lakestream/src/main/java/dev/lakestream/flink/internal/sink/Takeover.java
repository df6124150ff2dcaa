package dev.lakestream.flink.internal.sink;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.Transactions;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * Puts a writer in the place of those whose state it inherits. It only reads, since this attempt
 * may itself have been replaced by now.
 *
 * @param start the state to start in
 * @param superseded what earlier attempts staged after the inherited state
 */
record Takeover(WriterState start, List<PreparedCommit> superseded) {
  static Takeover of(
      Warehouse warehouse,
      SinkConfig config,
      JobPlan plan,
      WriterInitContext context,
      Collection<WriterState> inherited) {
    Streams streams = warehouse.streams();
    Set<StreamRef> candidates = new LinkedHashSet<>();
    inherited.forEach(state -> candidates.addAll(state.namedStreams()));
    // State for another name is fine: the job was pointed at a new stream.
    candidates.stream()
        .filter(ref -> config.streams().named().contains(ref.id()))
        .forEach(streams::load);
    List<StreamRef> named = config.streams().loadNamed(streams);

    Collection<WriterState> states =
        inherited.isEmpty()
            ? List.of(new WriterState(plan.firstLineage(context), 0, named))
            : inherited;
    List<PreparedCommit> superseded = List.of();
    boolean mayHaveStaged = plan.protocol() != Protocol.DIRECT || !inherited.isEmpty();
    if (mayHaveStaged && !config.warehouse().isAttached()) {
      // No state can list the streams that were first written after it, so look in all of them.
      config.streams().selection().resolve(streams).forEach(found -> candidates.add(found.ref()));
      superseded = findNewer(warehouse.transactions(), candidates, states);
    }
    WriterState kept = states.iterator().next();
    return new Takeover(new WriterState(kept.lineage(), kept.nextSequence(), named), superseded);
  }

  private static List<PreparedCommit> findNewer(
      Transactions transactions, Set<StreamRef> streams, Collection<WriterState> states) {
    Map<UUID, Long> nextSequences =
        states.stream().collect(Collectors.toMap(WriterState::lineage, WriterState::nextSequence));
    Queue<PreparedCommit> found = new ConcurrentLinkedQueue<>();
    try (SideBySide sideBySide = new SideBySide()) {
      sideBySide.forEach(
          streams, stream -> found.addAll(transactions.findSuperseded(stream, nextSequences)));
    }
    return List.copyOf(found);
  }
}
