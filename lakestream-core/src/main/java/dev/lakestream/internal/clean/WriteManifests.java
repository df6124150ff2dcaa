package dev.lakestream.internal.clean;

import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.transaction.WriteRemains;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** One look at the manifests that list the transactions of a write to several streams. */
final class WriteManifests {
  private final Pass pass;
  private final Layout layout;
  private final WriteRemains remains;

  WriteManifests(Pass pass, Streams streams) {
    this.pass = pass;
    this.layout = new Layout(pass.storage());
    this.remains = new WriteRemains(pass.storage(), streams);
  }

  void cleanWrites() {
    remains.finishAbandonedWrites();
    List<Listed> manifests = layout.writeManifests();
    Set<UUID> unfinished = manifests.isEmpty() ? Set.of() : remains.fetchUnfinishedWrites();
    new Sightings(pass, "writes")
        .collect(
            manifests.stream().filter(found -> !unfinished.contains(writeOf(found))).toList(),
            // One at a time: the writes of one query would all contend for its record.
            due ->
                due.stream()
                    .filter(found -> !pass.isCancelled() && remains.hasEnded(writeOf(found)))
                    .toList());
  }

  /** A decision keeps its chosen manifest for ever, so only its rivals can go. */
  void cleanDecisions() {
    Map<String, List<Listed>> byDecision =
        layout.decisionManifests().stream()
            .collect(Collectors.groupingBy(found -> Layout.name(found).split("_", -1)[0]));
    byDecision.values().removeIf(proposals -> proposals.size() == 1);
    List<Listed> losers =
        pass.inParallel(byDecision.entrySet(), this::losers).stream()
            .flatMap(List::stream)
            .toList();
    new Sightings(pass, "decisions").collect(losers, UnaryOperator.identity());
  }

  private List<Listed> losers(Map.Entry<String, List<Listed>> proposals) {
    return remains
        .findChosenManifest(proposals.getKey())
        .map(chosen -> proposals.getValue().stream().filter(p -> !p.key().equals(chosen)).toList())
        .orElse(List.of());
  }

  private static UUID writeOf(Listed manifest) {
    return UUID.fromString(Layout.name(manifest));
  }
}
