package dev.lakestream.internal.table;

import java.util.Optional;
import java.util.Set;

/** One of a stream's tables in one format, as it was when it was opened or last changed here. */
public interface LakeTable {
  /** The journal position that it has reached; 0 if it is new. */
  long position();

  /** Describes a change of its files that was not ours, until all its files are replaced. */
  Optional<String> foreignCommit();

  /**
   * Commits the change only on top of {@link #position()}, however many processes try.
   *
   * @throws dev.lakestream.api.LakestreamException of kind {@code UNAVAILABLE} if another commit
   *     came first, or if the outcome is unknown. Open the table again to learn its position.
   */
  void apply(FileChange change);

  /** The keys of all objects that it, or any snapshot that it still keeps, needs. */
  Set<String> fetchNamedObjects();

  /**
   * Forgets the snapshots made before that time, except the current one. It deletes no data file,
   * and commits nothing if there are none.
   */
  void expire(long beforeMillis);
}
