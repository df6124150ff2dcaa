package dev.lakestream.internal.store;

import java.util.Objects;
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

  /** The path up to and including the last slash, which siblings share. */
  public String parent() {
    return path.substring(0, path.lastIndexOf('/') + 1);
  }

  /** Fails unless the other key has this one's parent and partition key. */
  public void requireSibling(Key other) {
    if (!parent().equals(other.parent()) || !Objects.equals(partitionKey, other.partitionKey)) {
      throw new IllegalArgumentException(this + " and " + other + " are not siblings");
    }
  }
}
