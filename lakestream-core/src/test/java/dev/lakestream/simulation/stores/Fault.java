package dev.lakestream.simulation.stores;

/** What can happen at a call to a store. */
public enum Fault {
  /** The call fails, and has no effect. */
  FAIL,
  /** All calls to that store fail for some seconds. */
  THROTTLE,
  /** It takes seconds or minutes. */
  DELAY,
  /** A write lands, and the call fails. */
  LOSE_REPLY,
  /** A write lands twice, and the caller gets the second answer. */
  RESEND,
  /** The call fails, and the write lands rounds later. */
  LAND_LATE,
  /** The call succeeds, and a second copy lands rounds later. */
  ECHO,
  /** Some reads of the metadata store show an earlier moment. */
  STALE,
  CRASH_BEFORE,
  CRASH_AFTER,
  /** The whole process stops for some rounds, which can be days. */
  PAUSE_BEFORE,
  PAUSE_AFTER
}
