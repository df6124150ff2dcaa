package dev.lakestream.simulation.actors;

import dev.lakestream.simulation.runtime.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Keeps one process of a role running. One that only seems dead wakes up beside its successor. */
public final class Supervisor {
  private final Stage stage;
  private final Role role;
  private final Supplier<Client> launch;
  private final List<Node> nodes = new ArrayList<>();

  public Supervisor(Stage stage, Role role, Supplier<Client> launch) {
    this.stage = stage;
    this.role = role;
    this.launch = launch;
  }

  public void restartIfDown() {
    Node current = nodes.isEmpty() ? null : nodes.get(nodes.size() - 1);
    if (current == null
        || !current.isAlive()
        || (current.pausedUntil() > stage.scheduler().now() && stage.chance(0.6))) {
      Client client = launch.get();
      nodes.add(client.node());
      client.node().spawn(stage.random().nextInt(1_000), () -> run(client));
    }
  }

  public boolean hasEnded() {
    return nodes.stream().noneMatch(Node::isAlive);
  }

  public void recover() {
    Client client = launch.get();
    client
        .node()
        .spawn(
            0,
            () -> {
              role.recover(client);
              client.node().kill();
            });
    stage.scheduler().waitUntil(null, () -> !client.node().isAlive());
  }

  private void run(Client client) {
    BooleanSupplier isCurrent = () -> nodes.get(nodes.size() - 1).equals(client.node());
    Role.Actor actor = role.start(client, isCurrent);
    boolean goesOn;
    do {
      goesOn =
          stage.attempt(client, actor::streams, actor::round)
              && (isCurrent.getAsBoolean() || stage.chance(0.4))
              && stage.awaitRound();
    } while (goesOn);
    if (stage.chance(0.7)) {
      stage.attempt(client, actor::streams, actor::close);
    }
    client.node().kill();
  }
}
