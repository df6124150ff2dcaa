package dev.lakestream.internal.transaction;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Storage;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Tells the cleaner which objects of exactly-once writes are still needed. A {@code fetch} may be
 * stale. What a method says has ended or lost is so for ever.
 */
public final class WriteRemains {
  /** Each object's name is its write's id. */
  public static final String WRITE_MANIFESTS = "manifests/writes";

  /** Each object's name is its decision's, an underscore and a random id. */
  public static final String DECISION_MANIFESTS = "manifests/decisions";

  private final Storage storage;
  private final StagingRecords stagingRecords;
  private final WriterRecords writers;
  private final Decisions decisions;

  public WriteRemains(Storage storage, Streams streams) {
    this.storage = storage;
    this.stagingRecords = new StagingRecords(storage);
    this.writers = new WriterRecords(storage, streams);
    this.decisions = new Decisions(storage);
  }

  /** It has a folder for each of the stream's transactions, named by its id. */
  public static String stagedFolder(StreamRef stream) {
    return WalSection.objectKey(StagingId.locationOf(stream));
  }

  /** The ids of the transactions that may still commit, however old they are. */
  public Set<String> fetchUnfinished(StreamRef stream) {
    return storage.retrying(() -> stagingRecords.list(stream)).entrySet().stream()
        .filter(entry -> entry.getValue().state() != StagingRecords.State.ABORTED)
        .map(entry -> entry.getKey().stagingId())
        .collect(Collectors.toSet());
  }

  /** Whether it was given up, or all its sections are in the index. */
  public boolean hasEnded(PreparedCommit commit) {
    return stagingRecords.hasEnded(commit);
  }

  /** Finishes the leased writes that no stream's staging records lead to any more. */
  public void finishAbandonedWrites() {
    writers.finishAbandonedEpochs();
    writers.removeAbandonedSingles();
  }

  /** The leased writes that hold a lease or a decision. */
  public Set<UUID> fetchUnfinishedWrites() {
    return storage.retrying(writers::fetchUnfinished);
  }

  /** Whether a leased write, which has stored its manifest, needs that no more. */
  public boolean hasEnded(UUID write) {
    return writers.hasEnded(write);
  }

  /** The key of the manifest that a decision has chosen. No other proposal can then win. */
  public Optional<String> findChosenManifest(String decision) {
    return storage.retrying(() -> decisions.findChosenManifest(decision));
  }
}
