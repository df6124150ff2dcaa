package dev.lakestream.internal.store;

import org.jspecify.annotations.Nullable;

/**
 * The address of a metadata record.
 *
 * @param partitionKey picks the shard in place of the path. Every operation on a record must give
 *     the partition key that it was written with.
 */
public record Key(String path, @Nullable String partitionKey) {
  public static Key of(String path) {
    return new Key(path, null);
  }

  /** What follows the last slash. */
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
