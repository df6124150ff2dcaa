package dev.lakestream.internal.journal;

import dev.lakestream.internal.catalog.StreamDescriptor;

/**
 * Something that mirrors a journal and keeps its own position in it. Following is safe to repeat,
 * and safe in several processes at once.
 */
public interface JournalFollower {
  /** Applies the entries up to {@code last} that it has not applied yet. */
  void follow(StreamDescriptor stream, Journal journal, JournalEntry last);
}
