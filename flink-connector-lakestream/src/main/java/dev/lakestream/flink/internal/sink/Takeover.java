package dev.lakestream.flink.internal.sink;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.Transactions;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/** Puts a writer in the place of those whose state it inherits. */
final class Takeover {
  private Takeover() {}

  /** Gives up what earlier attempts staged after that state, and returns the state to start in. */
  static WriterState run(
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
    boolean mayHaveStaged = plan.protocol() != Protocol.DIRECT || !inherited.isEmpty();
    if (mayHaveStaged && !config.warehouse().isAttached()) {
      // No state can list the streams that were first written after it, so look in all of them.
      config.streams().selection().resolve(streams).forEach(found -> candidates.add(found.ref()));
      abortNewer(warehouse.transactions(), candidates, states);
    }
    WriterState kept = states.iterator().next();
    return new WriterState(kept.lineage(), kept.nextSequence(), named);
  }

  private static void abortNewer(
      Transactions transactions, Set<StreamRef> streams, Collection<WriterState> states) {
    try (SideBySide sideBySide = new SideBySide()) {
      for (WriterState state : states) {
        sideBySide.forEach(
            streams,
            stream -> transactions.abortLineage(stream, state.lineage(), state.nextSequence()));
      }
    }
  }
}
