package dev.lakestream.internal.log;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;

/** A log's fence is permanent, and tells writers and readers that its stream was dropped. */
public final class Fences {
  /** Where writers to an Ursa cluster's logs announce themselves to whoever deletes one. */
  public static final String LEASES = "/stream-write-leases/";

  private Fences() {}

  public static Key leaseKey(LogRef log, String leaseId) {
    return new Key(LEASES + log.logId() + "/" + leaseId, Long.toString(log.logId()));
  }

  public static void raise(Storage storage, LogRef log) {
    storage.metadata().put(key(log.logId()), new byte[] {1});
  }

  /** A stale read can fake a no, but never a yes. */
  public static boolean isRaised(Storage storage, long logId) {
    return storage.retrying(() -> storage.metadata().get(key(logId))).isPresent();
  }

  /** Fails if the log is fenced. */
  public static void check(Storage storage, LogRef log) {
    if (isRaised(storage, log.logId())) {
      throw NOT_FOUND.error(
          "Stream %s was dropped while in use. If it has been created again, start anew on the new stream.",
          log.stream());
    }
  }

  private static Key key(long logId) {
    return new Key("/stream-write-fences/" + logId, Long.toString(logId));
  }
}
