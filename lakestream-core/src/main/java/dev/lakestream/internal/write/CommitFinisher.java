package dev.lakestream.internal.write;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Carries out one commit. Any number of these may run at once for the same transaction: each
 * appends only what it cannot find, and readers pass over second copies.
 */
final class CommitFinisher {
  private static final int MAX_LATE_PUTS = 3;

  private final Storage storage;
  private final StagingRecords stagingRecords;
  private final StreamDescriptor stream;
  private final PreparedCommit commit;
  private long confirmedMillis;
  private boolean finishedElsewhere;

  CommitFinisher(Storage storage, StreamDescriptor stream, PreparedCommit commit) {
    this.storage = storage;
    this.stagingRecords = new StagingRecords(storage);
    this.stream = stream;
    this.commit = commit;
  }

  void run() {
    if (deadline().isEmpty()) {
      return;
    }
    StagingManifest manifest =
        storage.retrying(
            () ->
                Manifests.read(
                    storage, StagingId.manifestKey(commit.stagingId()), StagingManifest.class));
    storage.inParallel(manifest.logs(), this::appendMissing);
    stagingRecords.remove(commit);
  }

  /** Returns how far the log has been searched. */
  private long appendMissing(StagingManifest.LogAppends appends) {
    LogIndex index = new LogIndex(storage, stream.log(appends.partition()));
    Set<String> missing =
        appends.sections().stream().map(WalSection::location).collect(Collectors.toSet());
    Consumer<Append> found = append -> missing.remove(append.location());
    long floor = index.searchAppends(appends.floor(), LogIndex.UNBOUNDED, found);
    for (WalSection section : appends.sections()) {
      for (int puts = 0; missing.contains(section.location()); puts++) {
        if (puts == MAX_LATE_PUTS) {
          throw DirectDestination.alwaysLate(index.log());
        }
        OptionalLong deadline = deadline();
        if (deadline.isEmpty()) {
          return floor;
        }
        IndexRecord record = index.append(section, floor, deadline.getAsLong());
        if (record.baseOffset() == floor && !record.isLate()) {
          missing.remove(section.location());
        } else {
          index.searchAppends(floor, record.endOffset(), found);
        }
        floor = record.endOffset();
      }
    }
    return floor;
  }

  /** The deadline for a put made now. Empty once somebody else has finished the commit. */
  private synchronized OptionalLong deadline() {
    long now = storage.now();
    if (!finishedElsewhere && now - confirmedMillis > Destination.DEADLINE_MILLIS / 2) {
      finishedElsewhere = !stagingRecords.decide(commit);
      confirmedMillis = now;
    }
    return finishedElsewhere
        ? OptionalLong.empty()
        : OptionalLong.of(confirmedMillis + Destination.DEADLINE_MILLIS);
  }
}
