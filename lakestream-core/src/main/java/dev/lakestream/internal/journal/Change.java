package dev.lakestream.internal.journal;

import dev.lakestream.internal.log.CompactedRange;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What one journal entry does to a stream's compacted files. */
public record Change(Kind kind, List<CompactedRange> added, List<CompactedRange> removed) {
  /** The kinds of entry. Their names are stored. */
  public enum Kind {
    /** Adds ranges in place of WAL sections. */
    COMPACT,
    /** Adds ranges in place of the smaller ones that cover the same offsets. */
    MERGE,
    /** Takes the oldest ranges out of the tables. The index keeps them. */
    EXPIRE,
    /**
     * Takes expired ranges out of the index. A log's last one is added again without its files,
     * because the next offset is counted from it.
     */
    DELETE,
    /** Only bars files that were begun before some time, so that they can be deleted. */
    SWEEP
  }

  public boolean isOfTables() {
    return kind == Kind.COMPACT || kind == Kind.MERGE || kind == Kind.EXPIRE;
  }

  boolean touches(Predicate<CompactedRange> wanted) {
    return Stream.concat(added.stream(), removed.stream()).anyMatch(wanted);
  }
}
