package dev.lakestream.materialize.internal.files;

import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Expires a table's snapshots, and deletes the objects that none needs any more. */
record Sweeper(Storage storage, FileTable table, CopyPolicy policy) {
  /** Younger objects that nothing names are likely part of a commit that is under way. */
  private static final long ORPHAN_MILLIS = Duration.ofHours(1).toMillis();

  private static final Pattern ICEBERG_FILE =
      Pattern.compile(".*/metadata/[^/]+\\.(avro|metadata\\.json)");

  void sweep() {
    // Delta expires its own log, whose names come back if the table is built again.
    List<ObjectStore.Listed> listed =
        storage.objects().list(table.folder()).stream()
            .filter(object -> !object.key().contains("/_delta_log/"))
            .toList();
    Set<String> namedBefore = table.namedObjects();
    table.expire(
        storage.now() - policy.get(CopyOptions.SNAPSHOT_RETENTION).toMillis(),
        policy.get(CopyOptions.MAX_SNAPSHOTS).orElse(Integer.MAX_VALUE));
    Set<String> named = table.namedObjects();
    List<String> garbage =
        listed.stream()
            .filter(
                object ->
                    !named.contains(object.key())
                        && (namedBefore.contains(object.key()) || isOrphan(object)))
            .map(ObjectStore.Listed::key)
            .toList();
    if (!namedBefore.containsAll(garbage)) {
      // A writer that was only paused could still commit an orphan. After this commit it cannot.
      table.commit(FileCommit.ofNothing(table.bookmark().orElseThrow()));
    }
    storage.inParallel(
        garbage,
        key -> {
          storage.objects().delete(key);
          return key;
        });
  }

  private boolean isOrphan(ObjectStore.Listed object) {
    return (CopyFolder.isOwnFile(object.key()) || ICEBERG_FILE.matcher(object.key()).matches())
        && storage.now() - object.modifiedMillis() >= ORPHAN_MILLIS;
  }
}
