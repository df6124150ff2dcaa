package dev.lakestream.internal.read;

import dev.lakestream.internal.log.LogRef;

/** Hears what a scan fetches and leaves out. Called on the thread that polls. */
public interface ScanListener {
  /** Logs what was left out, and nothing more. */
  ScanListener NONE = new ScanListener() {};

  /** A record did not fit the columns. It is, or will be, in the dead-letter table. */
  default void onDeadLetter(LogRef log, long offset, String reason) {}

  /** The offsets [from, until) were trimmed, and the scan was told to skip such. */
  default void onSkipped(LogRef log, long from, long until) {}

  /** The index showed that none of this many offsets can match the slice's filter. */
  default void onPruned(long offsets) {}

  /** The scan has met records of a schema version that its stream did not have at the start. */
  default void onNewerSchema() {}

  /** This many more bytes have come from the object store. */
  default void onFetched(long bytes) {}
}
