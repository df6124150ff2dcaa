package dev.lakestream.internal.transaction;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses, once and for ever, which list of transactions is a job's output.
 *
 * <p>A proposer reads the decision's record, pledges its transactions, and chooses them only if the
 * record is unchanged. To withdraw a pledge one reads it, rewrites the decision's record, and
 * aborts only if the pledge is unchanged. One of the two must fail, so no decision ever names an
 * aborted transaction.
 */
final class Decisions {
  private static final int MAX_PROPOSALS = 100;

  private final Storage storage;
  private final StagingRecords stagingRecords;
  private final Documents<Decision> records;

  /**
   * @param manifest null while nothing is chosen
   */
  private record Decision(@Nullable String manifest) {}

  private record DecisionManifest(List<PreparedCommit> commits) {}

  Decisions(Storage storage) {
    this.storage = storage;
    this.stagingRecords = new StagingRecords(storage);
    this.records = new Documents<>(storage, Decision.class);
  }

  /** Offers the list, and returns the one that counts. */
  List<PreparedCommit> propose(String name, List<PreparedCommit> commits) {
    String manifest = WriteRemains.DECISION_MANIFESTS + "/" + name + "_" + storage.newId();
    return listedIn(storage.retrying(() -> choose(name, commits, manifest)));
  }

  private String choose(String name, List<PreparedCommit> commits, String manifest) {
    for (int proposals = 0; proposals < MAX_PROPOSALS; proposals++) {
      Optional<Documents.Stored<Decision>> seen = records.find(key(name));
      Optional<String> chosen = seen.map(found -> found.value().manifest());
      if (chosen.isPresent()) {
        return chosen.get();
      }
      try {
        storage.inParallel(commits, commit -> stagingRecords.pledge(commit, name));
      } catch (LakestreamException e) {
        if (e.kind() != DATA_LOSS) {
          throw e;
        }
        // They may have been given up just because another list has won.
        return confirm(name).orElseThrow(() -> e);
      }
      Manifests.write(storage, manifest, new DecisionManifest(commits));
      long version = seen.map(Documents.Stored::version).orElse(MetadataStore.ABSENT);
      if (records.swap(key(name), new Decision(manifest), version).isPresent()) {
        return manifest;
      }
      storage.pause(Math.min(proposals, 20));
    }
    throw UNAVAILABLE.error("Cannot store decision %s: others keep changing it. Try again.", name);
  }

  /** Aborts a pledged transaction, unless it has been chosen or is pledged again meanwhile. */
  void withdraw(PreparedCommit commit) {
    stagingRecords
        .findPledge(commit)
        .ifPresent(
            pledge -> {
              Optional<String> chosen = confirm(requireNonNull(pledge.value().decision()));
              if (chosen.filter(manifest -> listedIn(manifest).contains(commit)).isEmpty()) {
                stagingRecords.abortIfUnchanged(pledge);
              }
            });
  }

  /** A stale read can hide a choice, but not fake one. */
  Optional<String> findChosenManifest(String name) {
    return records.find(key(name)).map(decision -> decision.value().manifest());
  }

  Optional<List<PreparedCommit>> findChosen(String name) {
    return findChosenManifest(name).map(this::listedIn);
  }

  /** The chosen manifest. The write proves the answer, and defeats any proposal in transit. */
  private Optional<String> confirm(String name) {
    Documents.Stored<Decision> written =
        storage.retrying(() -> records.update(key(name), old -> old.orElse(new Decision(null))));
    return Optional.ofNullable(written.value().manifest());
  }

  private List<PreparedCommit> listedIn(String manifest) {
    return storage
        .retrying(() -> Manifests.read(storage, manifest, DecisionManifest.class))
        .commits();
  }

  private static Key key(String name) {
    return Key.of("/lakestream/decisions/" + name);
  }
}
