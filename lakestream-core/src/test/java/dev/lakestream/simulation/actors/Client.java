package dev.lakestream.simulation.actors;

import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.JournalFollower;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableFollower;
import dev.lakestream.internal.table.Tables;
import dev.lakestream.internal.transaction.Transactions;
import dev.lakestream.simulation.runtime.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** One process's view of the warehouse. */
public record Client(
    Node node, Storage storage, Tables tables, OwnedStreams streams, IntSupplier longestStaleRun) {
  public Transactions transactions() {
    return new Transactions(storage, streams);
  }

  public Materializer materializer() {
    List<JournalFollower> followers = new ArrayList<>(List.of(new IndexFollower(storage)));
    tables.formats().forEach(format -> followers.add(new TableFollower(storage, format)));
    return new Materializer(storage, followers);
  }
}
