package dev.lakestream.internal.delta;

import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.actions.Metadata;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one version of a table says about its stream.
 *
 * @param position the journal position that it has reached
 * @param intactVersion the last version before any commit by which an outsider changed the table
 * @param ownVersion the {@code intactVersion} that our last commit recorded
 * @param metadata null before the first version
 */
record TableState(
    long version, long position, long intactVersion, long ownVersion, @Nullable Metadata metadata) {
  /** The names of the two {@code txn} actions that each of our commits has. */
  static final String POSITION = "lakestream.position";

  static final String INTACT_VERSION = "lakestream.intact-version";

  static final TableState ABSENT = new TableState(-1, 0, -1, -1, null);

  static TableState of(DeltaLog log, Snapshot snapshot) throws IOException {
    long version = snapshot.getVersion();
    // The next commit checks that this one is still the same, so it must be read now.
    List<JsonNode> unused = log.read(version);
    long own = log.transactionVersion(snapshot, INTACT_VERSION).orElse(-1L);
    long intact = own;
    while (intact < version && changesNothing(log, intact + 1)) {
      intact++;
    }
    long position = log.transactionVersion(snapshot, POSITION).orElse(0L);
    return new TableState(version, position, intact, own, snapshot.getMetadata());
  }

  /** VACUUM, for one, only leaves a note. A commit that has expired was found to do more. */
  private static boolean changesNothing(DeltaLog log, long version) throws IOException {
    try {
      return log.read(version).stream().allMatch(action -> action.has("commitInfo"));
    } catch (FileNotFoundException e) {
      return false;
    }
  }

  boolean isIntact() {
    return intactVersion == version;
  }
}
