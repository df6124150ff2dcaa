package dev.lakestream.internal.clean;

import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.WriteRemains;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** One look at the WAL objects and manifests of a stream's transactions. */
final class StagedFiles {
  private final Pass pass;
  private final OwnedStreams streams;
  private final StreamDescriptor stream;
  private final WriteRemains remains;
  private final WalNames index;

  StagedFiles(Pass pass, OwnedStreams streams, StreamDescriptor stream) {
    this.pass = pass;
    this.streams = streams;
    this.stream = stream;
    this.remains = new WriteRemains(pass.storage(), streams);
    this.index = new WalNames(pass);
  }

  void clean() {
    List<Listed> objects = new Layout(pass.storage()).stagedObjects(stream);
    new Sightings(pass, stream.incarnation() + "/staged")
        .collect(objects.isEmpty() ? objects : unreferenced(objects), this::prove);
  }

  private List<Listed> unreferenced(List<Listed> objects) {
    // Transactions first, since their objects move from there into the index.
    Set<String> unfinished = remains.fetchUnfinished(stream.ref());
    index.scan(stream);
    return objects.stream()
        .filter(object -> !unfinished.contains(transactionOf(object)))
        .filter(object -> !index.mayName(object.key()))
        .toList();
  }

  private List<Listed> prove(List<Listed> due) {
    Map<String, List<Listed>> byTransaction =
        due.stream().collect(Collectors.groupingBy(this::transactionOf));
    List<List<Listed>> ended =
        pass.inParallel(
            byTransaction.entrySet(),
            transaction ->
                remains.hasEnded(new PreparedCommit(stream.ref(), transaction.getKey()))
                    ? transaction.getValue()
                    : List.of());
    if (!streams.confirm(stream.ref()).logIds().equals(stream.logIds())) {
      return List.of();
    }
    index.prove(stream.logIds());
    return ended.stream().flatMap(List::stream).filter(o -> !index.mayName(o.key())).toList();
  }

  private String transactionOf(Listed object) {
    int start = WriteRemains.stagedFolder(stream.ref()).length() + 1;
    return object.key().substring(start, object.key().indexOf('/', start));
  }
}
