package dev.lakestream.simulation;

import dev.lakestream.internal.store.Storage;
import dev.lakestream.simulation.actors.BatchSink;
import dev.lakestream.simulation.actors.CheckpointedSink;
import dev.lakestream.simulation.actors.Cleaning;
import dev.lakestream.simulation.actors.EpochSink;
import dev.lakestream.simulation.actors.Job;
import dev.lakestream.simulation.actors.Operator;
import dev.lakestream.simulation.actors.Producer;
import dev.lakestream.simulation.actors.Role;
import dev.lakestream.simulation.actors.Stage;
import dev.lakestream.simulation.actors.Tailer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Chooses the actors of one run. */
final class Cast {
  private final Stage stage;
  private final Scenario scenario;
  private final Random random;
  private final List<Role> roles = new ArrayList<>();

  private Cast(Stage stage, Scenario scenario) {
    this.stage = stage;
    this.scenario = scenario;
    this.random = stage.random();
  }

  static List<Role> draw(Stage stage, Scenario scenario, Storage truth) {
    Cast cast = new Cast(stage, scenario);
    cast.addWriters();
    cast.roles.addAll(List.of(new Job(stage), new Cleaning(stage)));
    cast.add("job", 0.4, new Job(stage));
    cast.add("reader", 0.4, new Tailer(stage, truth));
    cast.addOperator("namespaces", Operator.Deed.CREATE_NAMESPACE);
    cast.addOperator("aborts", Operator.Deed.ABORT_STAGING);
    cast.addOperator("drops", Operator.Deed.DROP);
    cast.add(null, 0.3, cast.operator(List.of(Operator.Deed.values())));
    return cast.roles;
  }

  private void addWriters() {
    while (roles.isEmpty()) {
      add("producer", 0.15, new Producer(stage));
      add("checkpoints", 0.15, new CheckpointedSink(stage));
      add("batches", 0.1, new BatchSink(stage));
      add("epochs", 0.1, new EpochSink(stage, "query", /* replays= */ true));
      add("versions", 0.05, new EpochSink(stage, "application", /* replays= */ false));
      add(null, 0.05, new EpochSink(stage, null, /* replays= */ false));
    }
  }

  private void addOperator(String trait, Operator.Deed deed) {
    add(trait, 0, operator(List.of(deed)));
  }

  private Operator operator(List<Operator.Deed> deeds) {
    return new Operator(stage, () -> Plan.drawSpec(scenario, random), deeds);
  }

  private void add(String trait, double chance, Role role) {
    if ((trait != null && scenario.has(trait)) || random.nextDouble() < chance) {
      roles.add(role);
    }
  }
}
