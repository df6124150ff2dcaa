package dev.lakestream.internal.store.cloud;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.store.KeyPrefix;
import dev.lakestream.internal.store.ObjectStore;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A prefix of a bucket or container.
 *
 * @param option the one that gave it
 * @param host an Azure account's; empty on Google's cloud
 */
public record CloudAddress(Cloud cloud, String option, String bucket, String host, KeyPrefix keys) {
  /** A query could hold a token, and table readers would cut the path at it. */
  private static final String FOLDER = "(?:/(?<folder>[^?#\\\\\\p{Cntrl}]*?)/*)?";

  private static final Pattern GCS =
      Pattern.compile("(?i:gs)://(?<bucket>[a-z0-9][a-z0-9._-]{1,220}[a-z0-9])" + FOLDER);
  private static final Pattern AZURE =
      Pattern.compile(
          "(?<driver>(?i:abfs|wasb))[sS]?://(?<bucket>[a-z0-9][a-z0-9-]{1,61}[a-z0-9])"
              + "@(?<host>[a-z0-9]+\\.[a-z0-9.-]+)"
              + FOLDER);

  /** Empty if the address has another scheme than a cloud's. */
  public static Optional<CloudAddress> find(String option, String address) {
    return Cloud.of(address).map(cloud -> parse(cloud, option, address));
  }

  /**
   * Fails within seconds, naming the option, if the module is missing or the bucket cannot be read.
   */
  public ObjectStore open(Map<String, String> options) {
    cloud.module().require(uri() + " for option '" + option + "'");
    return CloudObjectStore.open(this, cloud.options(options));
  }

  /** As tables store it: with a scheme in lower case that asks their readers for TLS. */
  public String uri() {
    return keys.uri("");
  }

  private static CloudAddress parse(Cloud cloud, String option, String address) {
    Matcher parts = (cloud == Cloud.GCS ? GCS : AZURE).matcher(address);
    if (parts.matches()) {
      String bucket = parts.group("bucket");
      String host = cloud == Cloud.GCS ? "" : parts.group("host");
      String bucketUri =
          cloud == Cloud.GCS
              ? "gs://" + bucket
              : parts.group("driver").toLowerCase(Locale.ROOT) + "s://" + bucket + "@" + host;
      Optional<KeyPrefix> keys = KeyPrefix.of(bucketUri, parts.group("folder"));
      if (keys.isPresent()) {
        return new CloudAddress(cloud, option, bucket, host, keys.get());
      }
    }
    throw INVALID.error(
        "Option '%s' must look like %s: before the prefix, names of three or more characters in lower case and no credentials; in it, no '?', '#' or '\\', and no empty, '.' or '..' part.",
        option, cloud.example());
  }
}
