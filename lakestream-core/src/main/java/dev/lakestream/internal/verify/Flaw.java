package dev.lakestream.internal.verify;

import java.util.Optional;

/** What is wrong with the object of that key, whoever names it. */
record Flaw(Fault fault, String key, String problem) {
  static Flaw missing(String key) {
    return new Flaw(Fault.MISSING_OBJECT, key, "The object does not exist.");
  }

  static Optional<Flaw> of(String key, Reading<?> reading) {
    if (!reading.failed()) {
      return Optional.empty();
    }
    return Optional.of(
        reading.isMissing()
            ? missing(key)
            : new Flaw(Fault.CORRUPT_OBJECT, key, reading.problem()));
  }
}
