package dev.lakestream.simulation.actors;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.simulation.model.Attempt;
import dev.lakestream.simulation.model.Input;
import dev.lakestream.simulation.model.Invariant;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Writes at least once, and never sends a record twice. */
public record Producer(Stage stage) implements Role {
  @Override
  public Actor start(Client client, BooleanSupplier isCurrent) {
    return new Actor() {
      private StreamDescriptor stream;
      private WalWriter writer;
      private int rank;

      @Override
      public void round() {
        if (writer == null) {
          stream = client.streams().find(stage.any(stage.names())).orElse(null);
          if (stream == null) {
            return;
          }
          writer = WalWriter.direct(client.storage(), stream, Duration.ofMillis(50));
        }
        if (stage.chance(0.6)) {
          writeAndFlush();
        }
      }

      private void writeAndFlush() {
        boolean wasDropped = stage.ledger().of(stream.ref()).hasDropReturned();
        Attempt attempt = new Input(client.node().toString(), rank++).attempt();
        stage.ledger().release(attempt);
        do {
          stage.ledger().write(attempt, stream, writer, stage.random());
          // The timer may seal an object meanwhile, so that several are in flight.
          client.storage().pause(stage.random().nextInt(80));
        } while (stage.chance(0.3));
        writer.flush();
        stage.ledger().acknowledge(attempt);
        stage
            .judge()
            .require(
                !wasDropped || client.longestStaleRun().getAsInt() > 0,
                Invariant.NONE_LOST,
                "a write to a dropped stream was acknowledged");
      }

      @Override
      public List<StreamRef> streams() {
        return Stream.ofNullable(stream).map(StreamDescriptor::ref).toList();
      }
    };
  }
}
