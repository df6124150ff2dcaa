package dev.lakestream.internal.store.s3;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.store.KeyPrefix;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a warehouse lies in S3. */
record S3Location(String bucket, KeyPrefix keys) {
  private static final Pattern ADDRESS =
      Pattern.compile("(?i:s3a?)://([A-Za-z0-9][A-Za-z0-9._-]*)(?:/(.*?)/*)?");

  static S3Location parse(String warehouse) {
    Matcher address = ADDRESS.matcher(warehouse);
    // Always s3://, so that stored addresses are the same however a user spelled the warehouse.
    Optional<KeyPrefix> keys =
        address.matches()
            ? KeyPrefix.of("s3://" + address.group(1), address.group(2))
            : Optional.empty();
    if (keys.isEmpty()) {
      throw INVALID.error(
          "Option 'warehouse' must look like s3://bucket/folder, with no credentials in it and no empty, '.' or '..' part.");
    }
    return new S3Location(address.group(1), keys.get());
  }

  String prefix() {
    return keys.prefix();
  }

  String path(String key) {
    return keys.path(key);
  }

  String folderPath(String folder) {
    return keys.folderPath(folder);
  }

  String uri(String key) {
    return keys.uri(key);
  }
}
