package dev.lakestream.simulation.model;

/**
 * A piece of a writer's input, such as what lies between two checkpoints. It may be written many
 * times, and at most one {@link Attempt} may show.
 */
public final class Input {
  final String writer;
  final int rank;
  Attempt shown;

  /** The pieces of one writer must show in the order of their ranks. */
  public Input(String writer, int rank) {
    this.writer = writer;
    this.rank = rank;
  }

  public boolean hasNotShown() {
    return shown == null;
  }

  public Attempt attempt() {
    return new Attempt(this);
  }

  @Override
  public String toString() {
    return "input " + rank + " of " + writer;
  }
}
