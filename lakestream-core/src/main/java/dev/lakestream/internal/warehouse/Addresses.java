package dev.lakestream.internal.warehouse;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.cloud.Cloud;
import dev.lakestream.internal.store.cloud.CloudAddress;
import dev.lakestream.internal.store.local.LocalObjectStore;
import dev.lakestream.internal.store.local.SqliteMetadataStore;
import dev.lakestream.internal.store.oxia.OxiaMetadataStore;
import dev.lakestream.internal.store.oxia.OxiaOptions;
import dev.lakestream.internal.store.s3.S3ObjectStore;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The addresses of stores: which forms there are, and which store each opens. */
final class Addresses {
  private static final String SQLITE = "sqlite:";
  private static final String OXIA = "oxia://";
  private static final String S3 = "s3://";
  private static final Pattern SCHEME =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):(.*)", Pattern.DOTALL);

  private Addresses() {}

  /** An object store's address as every process will understand it: an absolute path, or a URI. */
  static String ofObjects(String option, String address) {
    Optional<CloudAddress> inCloud = CloudAddress.find(option, address);
    if (inCloud.isPresent()) {
      return inCloud.get().uri();
    }
    Matcher parts = SCHEME.matcher(address);
    if (!parts.matches()) {
      return absolute(option, address);
    }
    String scheme = parts.group(1).toLowerCase(Locale.ROOT);
    String rest = parts.group(2);
    if (scheme.matches("s3a?") && rest.matches("(?s)//[\\w.-]+(/.*)?")) {
      return "s3:" + rest.replaceFirst("/+$", "");
    }
    if (scheme.equals("file") && rest.matches("(?s)(///|/(?!/)).*")) {
      // Taken literally, as Hadoop and Iceberg take it.
      return absolute(option, rest);
    }
    throw INVALID.error(
        "Cannot use this %s: address for option '%s'. Give s3://bucket/prefix, %s, %s, or a local folder as a path or as file:///path.",
        scheme, option, Cloud.GCS.example(), Cloud.AZURE.example());
  }

  static String ofMetadata(String option, String address, Map<String, String> oxiaOptions) {
    if (isOxia(address)) {
      OxiaOptions.check(option, address, oxiaOptions);
      return address;
    }
    if (!address.startsWith(SQLITE) || address.equals(SQLITE)) {
      throw INVALID.error(
          "Cannot use this address for option '%s'. Give oxia://host:port/namespace, or sqlite:PATH.",
          option);
    }
    return SQLITE + absolute(option, address.substring(SQLITE.length()));
  }

  static String embeddedMetadata(String folder) {
    return SQLITE + Path.of(folder, "metadata.db");
  }

  static boolean isS3(String address) {
    return address.startsWith(S3);
  }

  static boolean isRemote(String objects) {
    return isS3(objects) || Cloud.of(objects).isPresent();
  }

  static boolean isOxia(String address) {
    return address.startsWith(OXIA);
  }

  static ObjectStore openObjects(String option, String address, Map<String, String> options) {
    if (isS3(address)) {
      return S3ObjectStore.open(address, options);
    }
    Optional<CloudAddress> inCloud = CloudAddress.find(option, address);
    if (inCloud.isPresent()) {
      return inCloud.get().open(options);
    }
    if (Files.isRegularFile(Path.of(address))) {
      throw INVALID.error(
          "Cannot use %s for option '%s': it is a file. Give a folder.", address, option);
    }
    return new LocalObjectStore(Path.of(address));
  }

  static MetadataStore openMetadata(
      String option, String address, Map<String, String> oxiaOptions) {
    return isOxia(address)
        ? OxiaMetadataStore.open(option, address, oxiaOptions)
        : new SqliteMetadataStore(
            Path.of(address.substring(SQLITE.length())), InstantSource.system());
  }

  /** Fails if opening the address would make a new store. */
  static void checkMetadataExists(String address) {
    if (address.startsWith(SQLITE) && new File(address.substring(SQLITE.length())).length() == 0) {
      throw NOT_FOUND.error(
          "There is no warehouse with the metadata file %s: it is missing or empty. Check options 'warehouse' and 'metadata', or restore the file from a backup.",
          address.substring(SQLITE.length()));
    }
  }

  private static String absolute(String option, String path) {
    if (path.isBlank()) {
      throw INVALID.error(
          "Option '%s' is missing. Set it to a folder, or to an address such as s3://bucket/prefix.",
          option);
    }
    try {
      return Path.of(path).toAbsolutePath().normalize().toString();
    } catch (InvalidPathException e) {
      throw INVALID.error(
          "Cannot use option '%s' as a path: %s. Correct it.", option, e.getReason());
    }
  }
}
