package dev.lakestream.flink.internal.source.split;

import org.apache.flink.api.connector.source.SourceEvent;

/**
 * What readers and the enumerator tell each other in streaming mode. In batch mode a reader only
 * asks for splits, which is how the enumerator learns the mode.
 */
public final class SourceEvents {
  private SourceEvents() {}

  /** From a reader, when it starts and when it loses a split: how many it has. */
  public record Holding(int splits) implements SourceEvent {}

  /** To a reader: it has all the splits that there are for it now. */
  public record SplitsDealt() implements SourceEvent {}

  /** From a reader: whether some of what existed when it started is still unread. */
  public record CatchingUp(boolean behind) implements SourceEvent {}

  /**
   * From a reader whose fetch has failed. An event that reached it as it failed would make Flink
   * report a lost event in place of the cause, so it waits for {@link Silenced} first.
   */
  public record Failing() implements SourceEvent {}

  /** To that reader: no news of the backlog follows. */
  public record Silenced() implements SourceEvent {}

  /** From a reader that ends because it has emitted all that the query wants. */
  public record LimitReached() implements SourceEvent {}
}
