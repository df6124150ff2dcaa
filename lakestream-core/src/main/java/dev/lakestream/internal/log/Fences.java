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
    storage.metadata().put(key(log), new byte[] {1});
  }

  /** Fails if the log is fenced. */
  public static void check(Storage storage, LogRef log) {
    if (storage.retrying(() -> storage.metadata().get(key(log))).isPresent()) {
      throw NOT_FOUND.error(
          "Stream %s was dropped while in use. If it has been created again, start anew on the new stream.",
          log.stream());
    }
  }

  private static Key key(LogRef log) {
    return new Key("/stream-write-fences/" + log.logId(), Long.toString(log.logId()));
  }
}
