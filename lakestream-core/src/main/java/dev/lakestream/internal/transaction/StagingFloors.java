package dev.lakestream.internal.transaction;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.write.Destination;
import java.util.HashMap;
import java.util.Map;

/** How far back a stream's unfinished transactions may search its logs. */
public final class StagingFloors {
  /** How long after its transaction has gone a committer may still put an index record. */
  public static final long DEADLINE_MILLIS = Destination.DEADLINE_MILLIS;

  private StagingFloors() {}

  /** The lowest floor in each partition that has any. */
  public static Map<Integer, Long> fetch(Storage storage, StreamRef stream) {
    Map<Integer, Long> floors = new HashMap<>();
    new StagingRecords(storage)
        .listProven(stream)
        .forEach(
            (commit, staging) -> {
              if (staging.state() != StagingRecords.State.ABORTED) {
                // Without a manifest, it has appended nothing yet, or has ended long ago.
                Manifests.find(storage, StagingId.manifestKey(commit), StagingManifest.class)
                    .stream()
                    .flatMap(manifest -> manifest.logs().stream())
                    .forEach(log -> floors.merge(log.partition(), log.floor(), Math::min));
              }
            });
    return floors;
  }
}
