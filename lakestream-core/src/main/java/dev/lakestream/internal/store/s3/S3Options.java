package dev.lakestream.internal.store.s3;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.option.Option;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The {@code s3.*} and {@code client.*} options, spelled as Iceberg spells them. */
public final class S3Options {
  public static final List<String> KEY_PREFIXES = List.of("s3.", "client.");

  static final String ENDPOINT = "s3.endpoint";
  static final String ACCESS_KEY_ID = "s3.access-key-id";
  static final String SECRET_ACCESS_KEY = "s3.secret-access-key";
  static final String SESSION_TOKEN = "s3.session-token";
  static final String REGION = "client.region";
  static final String S3_REGION = "s3.region";
  static final String ROLE_ARN = "client.assume-role.arn";
  static final String ROLE_EXTERNAL_ID = "client.assume-role.external-id";
  static final String ROLE_SESSION_NAME = "client.assume-role.session-name";
  static final String ROLE_REGION = "client.assume-role.region";
  static final String ROLE_ENDPOINT = "client.assume-role.endpoint";
  static final String SSE_KEY = "s3.sse.key";

  enum Encryption {
    NONE,
    S3,
    KMS
  }

  static final Option<Boolean> PATH_STYLE = Option.flag("s3.path-style-access", false);
  static final Option<Boolean> CHECKSUMS = Option.flag("s3.checksum-enabled", true);
  static final Option<Encryption> SSE_TYPE = Option.choice("s3.sse.type", Encryption.NONE);
  static final Option<Integer> PART_SIZE =
      Option.integer("s3.multipart.part-size-bytes", 16 << 20, 5 << 20, 1 << 30);

  // By default the pauses add up to between 31 and 63 seconds.
  static final Option<Integer> RETRIES = Option.integer("s3.retry.num-retries", 12, 0, 1000);
  static final Option<Integer> MIN_WAIT = Option.integer("s3.retry.min-wait-ms", 100, 1, 600_000);
  static final Option<Integer> MAX_WAIT =
      Option.integer("s3.retry.max-wait-ms", 10_000, 1, 600_000);

  private static final List<Option<?>> TYPED =
      List.of(PATH_STYLE, CHECKSUMS, SSE_TYPE, PART_SIZE, RETRIES, MIN_WAIT, MAX_WAIT);
  private static final List<String> ROLE_DETAILS =
      List.of(ROLE_EXTERNAL_ID, ROLE_SESSION_NAME, ROLE_REGION, ROLE_ENDPOINT);
  private static final List<String> KEYS =
      Stream.of(
              Stream.of(ENDPOINT, ACCESS_KEY_ID, SECRET_ACCESS_KEY, SESSION_TOKEN),
              Stream.of(REGION, S3_REGION, ROLE_ARN, SSE_KEY),
              ROLE_DETAILS.stream(),
              TYPED.stream().map(Option::key))
          .flatMap(keys -> keys)
          .toList();

  private final Map<String, String> options;

  S3Options(Map<String, String> given) {
    options = new HashMap<>(given);
    options.keySet().removeIf(key -> KEY_PREFIXES.stream().noneMatch(key::startsWith));
    Option.checkKnown(options.keySet(), KEYS, "S3");
    TYPED.forEach(this::get);
    options.forEach(
        (key, value) -> require(!value.isBlank(), key, "is empty. Give it a value or remove it"));
    address(ENDPOINT);
    address(ROLE_ENDPOINT);
    for (String key : List.of(REGION, S3_REGION, ROLE_REGION)) {
      boolean named = text(key).stream().allMatch(region -> region.matches("[A-Za-z0-9-]+"));
      require(named, key, "must be a region's name, such as us-east-1");
    }
    checkCombinations();
  }

  /** Refuses bad values and unknown keys with these prefixes. Does no I/O and shows no secret. */
  public static void check(Map<String, String> options) {
    var unused = new S3Options(options);
  }

  public static boolean isKey(String key) {
    return KEYS.contains(key);
  }

  <T> T get(Option<T> option) {
    return option.get(options);
  }

  Optional<String> text(String key) {
    return Optional.ofNullable(options.get(key)).map(String::strip);
  }

  Optional<String> region() {
    return text(REGION).or(() -> text(S3_REGION));
  }

  Optional<URI> address(String key) {
    return text(key).map(text -> parseAddress(key, text));
  }

  /** The options that decide who we are to S3, to finish the sentence "Check". */
  String credentialOptions() {
    if (options.containsKey(ROLE_ARN)) {
      return "option '" + ROLE_ARN + "'";
    }
    String keys = "options '" + ACCESS_KEY_ID + "' and '" + SECRET_ACCESS_KEY + "'";
    if (options.containsKey(SESSION_TOKEN)) {
      return keys + " and '" + SESSION_TOKEN + "'";
    }
    return options.containsKey(ACCESS_KEY_ID)
        ? keys
        : "the default AWS credentials (or set " + keys + ")";
  }

  private void checkCombinations() {
    needs(ACCESS_KEY_ID, SECRET_ACCESS_KEY);
    needs(SECRET_ACCESS_KEY, ACCESS_KEY_ID);
    needs(SESSION_TOKEN, ACCESS_KEY_ID);
    ROLE_DETAILS.forEach(key -> needs(key, ROLE_ARN));
    require(
        text(S3_REGION).isEmpty() || text(S3_REGION).equals(region()),
        S3_REGION,
        "differs from '" + REGION + "'. Set only one of them");
    require(
        text(SSE_KEY).isEmpty() || get(SSE_TYPE) == Encryption.KMS,
        SSE_KEY,
        "names a KMS key. Set '" + SSE_TYPE.key() + "' to 'kms' too");
    require(
        get(MIN_WAIT) <= get(MAX_WAIT),
        MIN_WAIT.key(),
        "must not be above '" + MAX_WAIT.key() + "'");
  }

  private void needs(String key, String other) {
    require(
        !options.containsKey(key) || options.containsKey(other),
        key,
        "needs '" + other + "'. Set that too");
  }

  private static URI parseAddress(String key, String text) {
    String rule = "must be an address such as https://host:9000, with no user or query in it";
    try {
      URI address = new URI(text);
      require(text.matches("https?://[^@?#]+") && address.getHost() != null, key, rule);
      return address;
    } catch (URISyntaxException e) {
      // The cause would show the text, which may hold a password.
      throw INVALID.error("Option '%s' %s.", key, rule);
    }
  }

  private static void require(boolean holds, String key, String complaint) {
    if (!holds) {
      throw INVALID.error("Option '%s' %s.", key, complaint);
    }
  }
}
