package dev.lakestream.internal.codec.base;

/** Whether encoding a decoded row would give back its record's bytes. */
public enum Spelling {
  SAME,
  DIFFERENT,
  /** Only encoding it can tell. */
  UNKNOWN
}
