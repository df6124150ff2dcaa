package dev.lakestream.simulation.actors;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.transaction.LeasedWrite;
import dev.lakestream.internal.transaction.LeasedWriter;
import dev.lakestream.internal.transaction.StagedOutput;
import dev.lakestream.simulation.model.Attempt;
import dev.lakestream.simulation.model.Input;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Writes to all streams as a Spark query does: it keeps no state, and replays a failed epoch. */
public final class EpochSink implements Role {
  private static final int TASKS = 2;

  private final Stage stage;
  private final String name;
  private final boolean replays;
  private final Map<Integer, Input> inputs = new HashMap<>();

  /** Every stream that an attempt at the input has written to. */
  private final Map<Input, Set<StreamRef>> targets = new HashMap<>();

  private int nextEpoch;

  /**
   * @param name null if each write is a batch with a record of its own
   * @param replays whether a failed epoch is run again, or the next one follows it
   */
  public EpochSink(Stage stage, String name, boolean replays) {
    this.replays = replays;
    this.stage = stage;
    this.name = name;
  }

  @Override
  public Actor start(Client client, BooleanSupplier isCurrent) {
    return new Actor() {
      private int epoch = nextEpoch;
      private List<StreamDescriptor> streams = List.of();

      @Override
      public void round() {
        if (stage.chance(0.5)) {
          streams = client.streams().listAll();
          if (!replays) {
            epoch = nextEpoch++;
          }
          if (!streams.isEmpty()) {
            write(client, streams, epoch++);
            // The engine's own record of the epoch is a second step, which it may never take.
            nextEpoch = stage.chance(0.8) ? Math.max(nextEpoch, epoch) : nextEpoch;
          }
        }
      }

      @Override
      public List<StreamRef> streams() {
        return streams.stream().map(StreamDescriptor::ref).toList();
      }
    };
  }

  private void write(Client client, List<StreamDescriptor> streams, int epoch) {
    List<StreamRef> refs = streams.stream().map(StreamDescriptor::ref).toList();
    LeasedWrite write = client.transactions().begin(name, stage.chance(0.5) ? refs : List.of());
    List<Attempt> attempts = new ArrayList<>();
    try {
      List<StagedOutput> outputs = new ArrayList<>();
      for (int task = 0; task < TASKS; task++) {
        Input input =
            inputs.computeIfAbsent(
                epoch * TASKS + task,
                rank -> new Input(name == null ? "batch " + epoch : name, rank));
        if (stage.chance(0.15)) {
          // A speculative attempt that loses.
          runTask(client, stage.any(streams), write, input.attempt());
        }
        attempts.add(input.attempt());
        outputs.add(runTask(client, stage.any(streams), write, attempts.get(task)));
      }
      stage.ledger().offer(attempts);
      if (!write.commit(name == null ? 0 : epoch, outputs) && !replays) {
        attempts.forEach(stage.ledger()::refuse);
        return;
      }
    } catch (LakestreamException e) {
      boolean wasGivenUp =
          e.kind() == LakestreamException.Kind.DATA_LOSS
              && (client.node().hasBeenHeldUp()
                  || stage.abortedWriters().contains(write.ticket().write()));
      if (wasGivenUp) {
        attempts.forEach(stage.ledger()::refuse);
      }
      write.abort(() -> refs);
      throw wasGivenUp ? LakestreamException.Kind.UNAVAILABLE.error(e, "It was given up") : e;
    }
    attempts.forEach(attempt -> stage.ledger().acknowledge(attempt, this::wentToDroppedStream));
  }

  private boolean wentToDroppedStream(Input input) {
    return input.hasNotShown()
        && targets.get(input).stream().anyMatch(stream -> stage.ledger().of(stream).isDropped());
  }

  private StagedOutput runTask(
      Client client, StreamDescriptor stream, LeasedWrite write, Attempt attempt) {
    targets.computeIfAbsent(attempt.input(), input -> new HashSet<>()).add(stream.ref());
    try (LeasedWriter writer = new LeasedWriter(client.storage(), stream, write.ticket())) {
      stage.ledger().write(attempt, stream, writer, stage.random());
      return writer.finish();
    }
  }
}
