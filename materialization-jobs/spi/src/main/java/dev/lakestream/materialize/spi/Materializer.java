package dev.lakestream.materialize.spi;

import java.io.IOException;
import java.util.Set;

/**
 * A kind of target for copies. The job finds it with {@link java.util.ServiceLoader}, and may call
 * it from several threads.
 */
public interface Materializer {
  /** What a target can do besides append. The job refuses options that need any other. */
  enum Feature {
    /** The modes {@code upsert} and {@code cdc}: see {@link Layout#key()}. */
    KEYS,
    /** See {@link Layout#partitioning()}. */
    PARTITIONS,
    /** See {@link Layout#sorting()}. */
    SORTING,
    /** See {@link Copy#rowRetention()}. */
    ROW_RETENTION,
    /** See {@link Copy#properties()}. */
    PROPERTIES,
    /**
     * The options {@code target-file-size}, {@code compression}, {@code snapshot-retention} and
     * {@code max-snapshots}.
     */
    FILES,
    /** A layout may lack a field that it had. Without this, such a field stays, and is null. */
    DROP_COLUMNS,
    /** A field may change its name. Without this, it keeps its first. */
    RENAME_COLUMNS,
    /** Fields may change places. Without this, new ones come after the user's others. */
    REORDER_COLUMNS
  }

  /** What users set {@code copy.NAME.target} to, in lower case. */
  String name();

  /** None, unless it says so. */
  default Set<Feature> features() {
    return Set.of();
  }

  /** Connects to one table, which need not exist. */
  Target open(Copy copy) throws IOException;
}
