package dev.lakestream.internal.clean;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.store.ledger.LedgerRecords;
import dev.lakestream.internal.store.ledger.LedgerRecords.Use;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.WriteRemains;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One look at a stream's ledgers. A ledger is like one WAL object that is dated by the end of its
 * writing, and is staged by all the transactions that it lists.
 */
final class StreamLedgers {
  private final Pass pass;
  private final OwnedStreams streams;
  private final StreamDescriptor stream;
  private final LedgerRecords records;
  private final WriteRemains remains;
  private final WalNames index;
  private final Map<String, Use> byName = new HashMap<>();

  StreamLedgers(Pass pass, OwnedStreams streams, StreamDescriptor stream) {
    this.pass = pass;
    this.streams = streams;
    this.stream = stream;
    this.records = new LedgerRecords(pass.storage(), stream.incarnation());
    this.remains = new WriteRemains(pass.storage(), streams);
    this.index = new WalNames(pass);
  }

  void clean() {
    long now = pass.storage().now();
    records.list().stream()
        .filter(use -> use.untilMillis() <= now)
        .forEach(use -> byName.put(use.ledger().toString(), use));
    if (byName.isEmpty()) {
      return;
    }
    // Transactions first, since their objects move from there into the index.
    Set<String> unfinished = remains.fetchUnfinished(stream.ref());
    index.scan(stream);
    List<Listed> unreferenced =
        byName.entrySet().stream()
            .filter(ledger -> Collections.disjoint(unfinished, ledger.getValue().transactions()))
            .filter(ledger -> !index.mayName(ledger.getKey()))
            .map(ledger -> new Listed(ledger.getKey(), 0, ledger.getValue().untilMillis()))
            .toList();
    new Sightings(pass, stream.incarnation() + "/ledgers")
        .collect(unreferenced, this::prove, ledger -> records.delete(useOf(ledger)));
  }

  private List<Listed> prove(List<Listed> due) {
    List<Listed> ended =
        due.stream().filter(ledger -> hasEnded(records.seal(useOf(ledger)))).toList();
    if (!streams.confirm(stream.ref()).logIds().equals(stream.logIds())) {
      return List.of();
    }
    index.prove(stream.logIds());
    return ended.stream().filter(ledger -> !index.mayName(ledger.key())).toList();
  }

  private boolean hasEnded(Use sealed) {
    return !pass.inParallel(
            sealed.transactions(), id -> remains.hasEnded(new PreparedCommit(stream.ref(), id)))
        .contains(false);
  }

  private Use useOf(Listed ledger) {
    return requireNonNull(byName.get(ledger.key()));
  }
}
