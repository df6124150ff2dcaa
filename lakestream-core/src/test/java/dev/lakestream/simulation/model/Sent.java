package dev.lakestream.simulation.model;

import dev.lakestream.internal.log.LogRef;

/**
 * A record that was handed to a writer.
 *
 * @param id unique, and also its key and its first column
 * @param value null for a tombstone
 */
public record Sent(long id, Attempt attempt, LogRef log, String value, boolean isDeadLetter) {
  boolean follows(Sent other) {
    int ranks = Integer.compare(attempt.input.rank, other.attempt.input.rank);
    return ranks == 0 ? id > other.id : ranks > 0;
  }

  @Override
  public String toString() {
    return "record " + id + " of " + attempt.input;
  }
}
