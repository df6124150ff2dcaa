package dev.lakestream.internal.codec.protobuf;

/**
 * A field of a message.
 *
 * @param oneof which of its message's oneofs it is in, or {@link #NO_ONEOF}
 */
record ProtoField(
    String name, int number, ProtoType type, Presence presence, int oneof, String documentation) {
  static final int NO_ONEOF = -1;

  /** What it means that the field is absent, and when it is written. */
  enum Presence {
    /** Absent is the type's zero, which is not written. */
    IMPLICIT,
    /** Absent is the type's zero, which is written: a map's key or value. */
    ALWAYS,
    /** Absent is null. */
    OPTIONAL,
    REQUIRED,
    REPEATED,
    /** Repeated, and written as one run of values. */
    PACKED
  }

  boolean isRepeated() {
    return presence == Presence.REPEATED || presence == Presence.PACKED;
  }
}
