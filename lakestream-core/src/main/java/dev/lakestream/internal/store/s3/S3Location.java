package dev.lakestream.internal.store.s3;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a warehouse lies in S3. Paths are taken literally, as Hadoop and Iceberg take them.
 *
 * @param prefix is empty or ends in a slash
 */
record S3Location(String bucket, String prefix) {
  private static final Pattern ADDRESS =
      Pattern.compile("(?i:s3a?)://([A-Za-z0-9][A-Za-z0-9._-]*)(?:/(.*?)/*)?");

  static S3Location parse(String warehouse) {
    Matcher address = ADDRESS.matcher(warehouse);
    if (address.matches()) {
      String path = address.group(2);
      if (path == null || path.isEmpty()) {
        return new S3Location(address.group(1), "");
      }
      // Ursa keeps a slash at the start of its prefix, and UFK's default has one.
      if (isPlain(path.replaceFirst("^/", ""))) {
        return new S3Location(address.group(1), path + "/");
      }
    }
    throw INVALID.error(
        "Option 'warehouse' must look like s3://bucket/folder, with no credentials in it and no empty, '.' or '..' part.");
  }

  /** The name of an object in the bucket. */
  String path(String key) {
    if (!isPlain(key)) {
      throw INVALID.error(
          "'%s' is not an object key under %s: use a relative path with no empty, '.' or '..' part.",
          key, uri(""));
    }
    return prefix + key;
  }

  /** What the names of all objects in a folder start with. */
  String folderPath(String folder) {
    if (folder.isEmpty()) {
      return prefix;
    }
    return path(folder.endsWith("/") ? folder.substring(0, folder.length() - 1) : folder) + "/";
  }

  /** Always s3://, so that stored addresses are the same however a user spelled the warehouse. */
  String uri(String key) {
    String root = "s3://" + bucket + "/" + prefix;
    return key.isEmpty() ? root.substring(0, root.length() - 1) : root + key;
  }

  private static boolean isPlain(String path) {
    return Arrays.stream(path.split("/", -1))
        .noneMatch(part -> part.isEmpty() || part.equals(".") || part.equals(".."));
  }
}
