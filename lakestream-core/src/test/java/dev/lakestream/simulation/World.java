package dev.lakestream.simulation;

import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.Tables;
import dev.lakestream.simulation.actors.Client;
import dev.lakestream.simulation.actors.Stage;
import dev.lakestream.simulation.model.Audit;
import dev.lakestream.simulation.model.Judge;
import dev.lakestream.simulation.model.Ledger;
import dev.lakestream.simulation.runtime.Node;
import dev.lakestream.simulation.runtime.NodeExecutor;
import dev.lakestream.simulation.runtime.Scheduler;
import dev.lakestream.simulation.runtime.Timeline;
import dev.lakestream.simulation.stores.MemoryMetadata;
import dev.lakestream.simulation.stores.MemoryObjects;
import dev.lakestream.simulation.stores.Network;
import dev.lakestream.simulation.stores.RemoteMetadata;
import dev.lakestream.simulation.stores.RemoteObjects;
import dev.lakestream.simulation.stores.Trace;
import dev.lakestream.simulation.tables.ListTables;
import dev.lakestream.simulation.tables.RealTables;
import dev.lakestream.simulation.tables.TableStore;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Random;
import java.util.UUID;

/** The stores of one run, and the processes that reach them. */
final class World {
  final MemoryMetadata metadata;
  final MemoryObjects objects;
  final Network network;
  final Storage truth;
  final Stage stage;
  final TableStore tables;

  private long firstStaleMoment;

  World(Scheduler scheduler, Random random, Trace trace, Plan plan) {
    InstantSource clock = () -> Instant.ofEpochMilli(scheduler.now());
    Timeline timeline =
        new Timeline(scheduler.now(), plan.rounds(), plan.scenario().has("haste"), random);
    Judge judge = new Judge(scheduler);
    metadata = new MemoryMetadata(clock);
    objects = new MemoryObjects(clock);
    network = new Network(scheduler, timeline, random, trace, plan.scenario().aims());
    truth =
        new Storage(
            objects,
            metadata,
            clock,
            () -> new UUID(0, 0),
            new NodeExecutor((delay, task) -> task.run()),
            millis -> {});
    stage =
        new Stage(
            scheduler,
            timeline,
            random,
            trace,
            judge,
            new Ledger(judge, truth),
            plan.names(),
            new HashSet<>());
    tables = plan.scenario() == Scenario.REAL_TABLES ? new RealTables() : new ListTables();
  }

  /** No stale read will show the warehouse as it was before now. */
  void endSetUp() {
    firstStaleMoment = metadata.moment();
  }

  Client launch(String name) {
    Random random = stage.random();
    Node node =
        stage
            .scheduler()
            .start(name, random.nextLong(-Audit.SKEW_MILLIS / 2, Audit.SKEW_MILLIS / 2));
    RemoteMetadata remote =
        new RemoteMetadata(metadata, network, node, firstStaleMoment, stage.ledger()::afterWrite);
    Storage storage =
        new Storage(
            new RemoteObjects(objects, network.linkOf(node)),
            remote,
            node.clock(),
            () -> new UUID(random.nextLong(), random.nextLong()),
            node.executor(),
            stage.scheduler()::sleep);
    Tables formats = tables.open(storage, network.linkOf(node));
    return new Client(
        node, storage, formats, new OwnedStreams(storage, formats), remote::longestStaleRun);
  }
}
