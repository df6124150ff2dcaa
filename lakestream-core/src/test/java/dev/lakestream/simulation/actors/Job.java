package dev.lakestream.simulation.actors;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.CompactionPlanner;
import dev.lakestream.internal.compact.CompactionTask;
import dev.lakestream.internal.compact.Compactor;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.compact.MergePlanner;
import dev.lakestream.internal.compact.MergeTask;
import dev.lakestream.internal.compact.Merger;
import dev.lakestream.internal.journal.Removal;
import dev.lakestream.internal.log.CompactedRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The steps of the materialization job, each of which fails apart from the others. */
public record Job(Stage stage) implements Role {
  @Override
  public Actor start(Client client, BooleanSupplier isCurrent) {
    return new Actor() {
      private final Map<StreamRef, Work> work = new HashMap<>();

      @Override
      public void round() {
        for (StreamDescriptor stream : client.streams().listAll()) {
          work.computeIfAbsent(stream.ref(), ref -> new Work(client)).run(stream);
        }
      }
    };
  }

  /** Files that are written, and wait for a checkpoint. */
  private final class Work {
    private final Client client;
    private final Materializer materializer;
    private final MergePlanner mergePlanner;
    private final List<CompactedRange> ranges = new ArrayList<>();
    private final List<Removal> merges = new ArrayList<>();

    Work(Client client) {
      this.client = client;
      this.materializer = client.materializer();
      this.mergePlanner = new MergePlanner(client.storage());
    }

    void run(StreamDescriptor stream) {
      step(stream, 0.6, () -> client.transactions().finishAbandoned(stream.ref()));
      step(stream, 0.6, () -> compact(stream));
      step(stream, 0.4, () -> merge(stream));
      step(stream, 0.8, () -> commit(stream));
      step(stream, 0.8, () -> materializer.applyRetention(stream));
    }

    private void step(StreamDescriptor stream, double chance, Runnable step) {
      if (stage.isCalm() || stage.chance(chance)) {
        stage.attempt(client, () -> List.of(stream.ref()), step);
      }
    }

    private void compact(StreamDescriptor stream) {
      for (CompactionTask task : new CompactionPlanner(client.storage()).planAll(stream)) {
        ranges.addAll(Compactor.run(client.storage(), stream, task, () -> false));
      }
    }

    private void merge(StreamDescriptor stream) {
      for (MergeTask task : mergePlanner.plan(stream)) {
        Merger.run(client.storage(), stream, task, () -> false).ifPresent(merges::add);
      }
    }

    private void commit(StreamDescriptor stream) {
      if (!ranges.isEmpty()) {
        ranges.retainAll(materializer.commit(stream, List.copyOf(ranges)));
      }
      if (!merges.isEmpty()) {
        materializer.commitMerges(stream, List.copyOf(merges));
        merges.clear();
      }
    }
  }
}
