package dev.lakestream.internal.catalog;

import static dev.lakestream.internal.catalog.StreamOptions.WAL_PROFILE;

import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Storage;
import java.util.Map;

/**
 * Whether a stream's appends go to ledgers: by its own option, or else its namespace's. Each index
 * record says where its object is, so writers need not agree, and an old answer only costs time.
 */
public final class WalProfiles {
  private WalProfiles() {}

  /** As of some seconds ago, however old the descriptor is. It may wait for the metadata store. */
  public static boolean fetchIsLatency(Storage storage, StreamDescriptor stream) {
    return storage
        .recent()
        .get(storage, question(stream), () -> storage.retrying(() -> fetch(storage, stream)));
  }

  /** As far as this process knows without asking. */
  public static boolean seemsLatency(Storage storage, StreamDescriptor stream) {
    return storage.recent().findLast(question(stream)).orElseGet(() -> isLatency(stream.options()));
  }

  /** Refuses a change of options that chooses ledgers, if this catalog could not write to them. */
  static void check(
      Storage storage, Map<String, String> before, Map<String, String> after, String owner) {
    if (isLatency(after) && !isLatency(before)) {
      storage.ledgers().checkReachable("set 'wal.profile' of " + owner + " to 'latency'");
    }
  }

  private static boolean fetch(Storage storage, StreamDescriptor known) {
    Map<String, String> options =
        new Documents<>(storage, StreamDescriptor.class)
            .find(OwnedStreams.key(known.id()))
            .map(Documents.Stored::value)
            .filter(found -> found.ref().equals(known.ref()))
            .orElse(known)
            .options();
    return isLatency(
        options.containsKey(WAL_PROFILE.key())
            ? options
            : new OwnedNamespaces(storage).findProperties(known.id().namespace()).orElse(Map.of()));
  }

  private static String question(StreamDescriptor stream) {
    return stream.incarnation();
  }

  private static boolean isLatency(Map<String, String> options) {
    return WAL_PROFILE.get(options) == StreamOptions.WalProfile.LATENCY;
  }
}
