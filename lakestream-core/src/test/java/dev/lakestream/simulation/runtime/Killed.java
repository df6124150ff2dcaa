package dev.lakestream.simulation.runtime;

/** Unwinds the threads of a process that has been killed. */
public final class Killed extends Error {
  private static final long serialVersionUID = 1L;

  Killed() {
    super(null, null, false, false);
  }
}
