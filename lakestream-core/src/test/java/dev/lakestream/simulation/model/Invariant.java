package dev.lakestream.simulation.model;

/** What must hold, whatever goes wrong. */
public enum Invariant {
  NONE_LOST("none lost"),
  NONE_DOUBLED("none doubled"),
  IN_ORDER("in order"),
  ABORTED_NEVER_SHOW("aborted never show"),
  READERS_AGREE("readers agree"),
  TABLES_EQUAL_STREAM("tables equal the stream"),
  NOTHING_NEEDED_DELETED("nothing needed is deleted"),
  NO_FALSE_ALARM("no false alarm"),
  WORK_FINISHES("work finishes"),
  GARBAGE_GOES("garbage goes");

  private final String text;

  Invariant(String text) {
    this.text = text;
  }

  /** An invariant was broken. */
  public static final class Violation extends AssertionError {
    private static final long serialVersionUID = 1L;

    private final Invariant invariant;

    public Violation(Invariant invariant, String detail, Throwable cause) {
      super(invariant + ": " + detail, cause);
      this.invariant = invariant;
    }

    public Invariant invariant() {
      return invariant;
    }
  }

  @Override
  public String toString() {
    return text;
  }
}
