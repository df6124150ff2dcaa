package dev.lakestream.internal.store;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a store's keys lie in a bucket. Paths are taken literally, as Hadoop and Iceberg take them.
 *
 * @param bucketUri has no slash at its end
 * @param prefix is empty or ends in a slash
 */
public record KeyPrefix(String bucketUri, String prefix) {
  /** Empty if the folder has an empty, '.' or '..' part. */
  public static Optional<KeyPrefix> of(String bucketUri, @Nullable String folder) {
    if (folder == null || folder.isEmpty()) {
      return Optional.of(new KeyPrefix(bucketUri, ""));
    }
    // Ursa keeps a slash at the start of its prefix, and UFK's default has one.
    return isPlain(folder.replaceFirst("^/", ""))
        ? Optional.of(new KeyPrefix(bucketUri, folder + "/"))
        : Optional.empty();
  }

  /** The name of an object in the bucket. */
  public String path(String key) {
    if (!isPlain(key)) {
      throw INVALID.error(
          "'%s' is not an object key under %s: use a relative path with no empty, '.' or '..' part.",
          key, uri(""));
    }
    return prefix + key;
  }

  /** What the names of all objects in a folder start with. */
  public String folderPath(String folder) {
    if (folder.isEmpty()) {
      return prefix;
    }
    return path(folder.endsWith("/") ? folder.substring(0, folder.length() - 1) : folder) + "/";
  }

  public String uri(String key) {
    String root = bucketUri + "/" + prefix;
    return key.isEmpty() ? root.substring(0, root.length() - 1) : root + key;
  }

  private static boolean isPlain(String path) {
    return Arrays.stream(path.split("/", -1))
        .noneMatch(part -> part.isEmpty() || part.equals(".") || part.equals(".."));
  }
}
