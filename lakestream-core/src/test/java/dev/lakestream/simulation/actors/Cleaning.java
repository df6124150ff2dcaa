package dev.lakestream.simulation.actors;

import dev.lakestream.internal.clean.Cleaned;
import dev.lakestream.internal.clean.Cleaner;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Runs the cleaner with the shortest grace period that it accepts. */
public record Cleaning(Stage stage) implements Role {
  @Override
  public Actor start(Client client, BooleanSupplier isCurrent) {
    Cleaner cleaner = new Cleaner(client.storage(), client.tables());
    return new Actor() {
      @Override
      public void round() {
        Cleaned cleaned = cleaner.clean(Cleaner.MIN_GRACE, () -> false);
        cleaned.failures().entrySet().stream()
            .sorted(Comparator.comparing(failed -> failed.getKey().incarnation()))
            .forEach(
                failed -> stage.onFailure(client, List.of(failed.getKey()), failed.getValue()));
        cleaned.sharedFailures().forEach(failure -> stage.onFailure(client, List.of(), failure));
      }
    };
  }
}
