package dev.lakestream.internal.verify;

/** One thing that is wrong, and what to do about it. */
public record Finding(Fault fault, Place place, String problem, Repair repair) {
  /** What stays the same from one look to the next, while the words may not. */
  record Identity(Fault fault, Place place) {}

  Identity identity() {
    return new Identity(fault, place);
  }

  /** Its kind, place and problem, on one line. */
  public String headline() {
    return fault.label() + " in " + place + ": " + problem;
  }
}
