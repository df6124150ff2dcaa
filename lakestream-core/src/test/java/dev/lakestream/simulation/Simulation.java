package dev.lakestream.simulation;

import dev.lakestream.internal.store.FormatMarker;
import dev.lakestream.internal.table.Tables;
import dev.lakestream.internal.verify.Report;
import dev.lakestream.internal.verify.Verifier;
import dev.lakestream.simulation.actors.Cleaning;
import dev.lakestream.simulation.actors.Client;
import dev.lakestream.simulation.actors.Job;
import dev.lakestream.simulation.actors.Role;
import dev.lakestream.simulation.actors.Stage;
import dev.lakestream.simulation.actors.Supervisor;
import dev.lakestream.simulation.model.Audit;
import dev.lakestream.simulation.model.Invariant;
import dev.lakestream.simulation.model.Leftovers;
import dev.lakestream.simulation.runtime.Scheduler;
import dev.lakestream.simulation.stores.Fault;
import dev.lakestream.simulation.stores.Link;
import dev.lakestream.simulation.stores.Network;
import dev.lakestream.simulation.stores.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One run: actors and faults for some rounds, then calm until all work is done. */
final class Simulation {
  private static final long START_MILLIS = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();
  private static final int MOST_CALM_ROUNDS = 16;

  private final Scheduler scheduler = new Scheduler(START_MILLIS);
  private final Random random;
  private final Trace trace;
  private final Plan plan;
  private final World world;
  private final Stage stage;
  private final Audit audit;

  /** {@code failure} is null if every invariant held. */
  record Outcome(
      long seed,
      Throwable failure,
      long digest,
      int calls,
      int records,
      Map<Fault, Integer> faults) {
    @Override
    public String toString() {
      return "Seed %d, digest %x: %s"
          .formatted(seed, digest, failure == null ? "all held" : failure.getMessage() + origin());
    }

    private String origin() {
      return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
          .flatMap(cause -> Stream.of(cause.getStackTrace()))
          .filter(frame -> frame.getClassName().startsWith("dev.lakestream.internal."))
          .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
          .filter(place -> !place.startsWith("Storage."))
          .limit(6)
          .toList()
          .toString();
    }
  }

  private Simulation(long seed, Consumer<String> printer) {
    // Neighbouring seeds would make Random's first draws alike.
    random = new Random(new SplittableRandom(seed).nextLong());
    trace = new Trace(scheduler, printer);
    plan = Plan.draw(seed, random);
    world = new World(scheduler, random, trace, plan);
    stage = world.stage;
    audit = new Audit(stage.judge(), world.truth, stage.ledger(), world.tables);
  }

  /** {@code printer} is given every step, unless it is null. */
  static Outcome run(long seed, Consumer<String> printer) {
    Simulation simulation = new Simulation(seed, printer);
    Throwable failure = simulation.scheduler.run(simulation::direct).orElse(null);
    Network network = simulation.world.network;
    return new Outcome(
        seed,
        failure,
        simulation.trace.digest(),
        network.calls(),
        simulation.stage.ledger().shownCount(),
        network.struck());
  }

  private void direct() {
    FormatMarker.checkOrCreate(world.truth);
    runAlone(
        "setup",
        client ->
            stage
                .names()
                .forEach(
                    name -> client.streams().create(name, Plan.drawSpec(plan.scenario(), random))));
    world.endSetUp();
    List<Supervisor> supervisors =
        Cast.draw(stage, plan.scenario(), world.truth).stream()
            .map(
                role ->
                    new Supervisor(
                        stage, role, () -> world.launch(role.getClass().getSimpleName())))
            .toList();
    for (long round : stage.timeline().rounds()) {
      scheduler.sleep(round - scheduler.now());
      audit.run();
      supervisors.forEach(Supervisor::restartIfDown);
      scheduler.sleep(1_900);
      supervisors.forEach(Supervisor::restartIfDown);
    }
    scheduler.waitUntil(null, () -> supervisors.stream().allMatch(Supervisor::hasEnded));
    scheduler.sleep(
        stage.timeline().calmMillis() + Duration.ofMinutes(10).toMillis() - scheduler.now());
    audit.run();
    supervisors.forEach(Supervisor::recover);
    settle();
  }

  private void settle() {
    Tables tables = world.tables.open(world.truth, Link.DIRECT);
    Leftovers leftovers = new Leftovers(world.truth, stage.ledger(), tables);
    repeatUntilNone(new Job(stage), leftovers::unfinishedWork, Invariant.WORK_FINISHES);
    repeatUntilNone(
        new Cleaning(stage),
        () -> leftovers.garbage(world.objects.keys(), world.metadata.entries()),
        Invariant.GARBAGE_GOES);
    audit.run();
    stage.ledger().checkNoWriteIsPartial();
    Report report =
        Verifier.of(world.truth, tables).verify(Verifier.ALL_STREAMS, Verifier.Depth.QUICK);
    stage.judge().require(!report.isDamaged(), Invariant.NO_FALSE_ALARM, report.findings());
  }

  private void repeatUntilNone(Role role, Supplier<List<String>> left, Invariant invariant) {
    List<String> remaining = left.get();
    for (int round = 0; !remaining.isEmpty(); round++) {
      stage.judge().require(round < MOST_CALM_ROUNDS, invariant, remaining);
      runAlone("calm", client -> role.start(client, () -> true).round());
      if (round > 1 && role instanceof Cleaning) {
        // Some garbage waits for the job, and most runs end without this cost.
        runAlone("calm", client -> new Job(stage).start(client, () -> true).round());
      }
      scheduler.sleep(Duration.ofDays(2).toMillis());
      remaining = left.get();
    }
  }

  private void runAlone(String name, Consumer<Client> program) {
    Client client = world.launch(name);
    client
        .node()
        .spawn(
            0,
            () -> {
              program.accept(client);
              client.node().kill();
            });
    scheduler.waitUntil(null, () -> !client.node().isAlive());
  }
}
