package dev.lakestream.internal.read;

import dev.lakestream.internal.log.LogRef;

/** Hears of the records that a scan leaves out. Called on the thread that polls. */
public interface ScanListener {
  /** Logs what was left out, and nothing more. */
  ScanListener NONE = new ScanListener() {};

  /** A record did not fit the columns. It is, or will be, in the dead-letter table. */
  default void onDeadLetter(LogRef log, long offset, String reason) {}

  /** The offsets [from, until) were trimmed, and the scan was told to skip such. */
  default void onSkipped(LogRef log, long from, long until) {}
}
