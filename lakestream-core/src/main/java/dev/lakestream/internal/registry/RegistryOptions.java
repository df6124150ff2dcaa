package dev.lakestream.internal.registry;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.option.Option;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The catalog options of a registry. No error repeats a value, since even the URL may hold one. */
public final class RegistryOptions {
  public static final String PREFIX = "schema-registry.";

  static final String URL = PREFIX + "url";
  static final String USER = PREFIX + "user";
  static final String PASSWORD = PREFIX + "password";
  static final String TOKEN = PREFIX + "token";
  static final Option<Duration> TIMEOUT = Option.duration(PREFIX + "timeout", "10 s");

  /** Without credentials, and without a slash at its end. */
  final String address;

  final @Nullable String authorization;
  final int timeoutMillis;

  /** From options whose references to secrets have been resolved. */
  RegistryOptions(Map<String, String> options) {
    check(options);
    URI url = parse(options.getOrDefault(URL, ""));
    // Not getHost(), which has no answer for a name with an underscore, as containers often have.
    String authority = url.getRawAuthority();
    int at = authority.lastIndexOf('@');
    this.address =
        url.getScheme()
            + "://"
            + authority.substring(at + 1)
            + url.getRawPath().replaceFirst("/+$", "");
    String decoded = url.getAuthority();
    this.authorization =
        authorization(at < 0 ? null : decoded.substring(0, decoded.lastIndexOf('@')), options);
    this.timeoutMillis = (int) Math.min(TIMEOUT.get(options).toMillis(), Integer.MAX_VALUE);
  }

  /** Checks what can be checked without reading a secret. Given only the registry's options. */
  public static void check(Map<String, String> options) {
    Option.checkKnown(
        options.keySet(), List.of(URL, USER, PASSWORD, TOKEN, TIMEOUT.key()), "a schema registry");
    if (!options.isEmpty() && !options.containsKey(URL)) {
      throw INVALID.error(
          "Option '%s' would have no effect, since '%s' is not set. Set that, or remove it.",
          options.keySet().iterator().next(), URL);
    }
    if (options.containsKey(USER) != options.containsKey(PASSWORD)) {
      throw INVALID.error("Options '%s' and '%s' go together. Set both.", USER, PASSWORD);
    }
    if (TIMEOUT.get(options).isZero()) {
      throw INVALID.error("Cannot set option '%s' to 0. Give a longer time.", TIMEOUT.key());
    }
  }

  private static URI parse(String text) {
    URI url;
    try {
      url = new URI(text.strip());
    } catch (URISyntaxException quotesTheText) {
      throw badUrl();
    }
    String authority = url.getRawAuthority();
    if (!("http".equals(url.getScheme()) || "https".equals(url.getScheme()))
        || authority == null
        || !authority.matches("(.*@)?([\\w.-]+|\\[[0-9A-Fa-f:.]+])(:[0-9]{1,5})?")
        || url.getPort() > 0xffff
        // A slash in a password would move the rest of it here.
        || url.getRawPath().matches(".*[@,].*")
        || url.getRawQuery() != null
        || url.getRawFragment() != null) {
      throw badUrl();
    }
    return url;
  }

  private static LakestreamException badUrl() {
    return INVALID.error(
        "Cannot use the address in option '%s'. Give one address, as http://host:port or https://host:port/path, and percent-encode any credentials in it.",
        URL);
  }

  private static @Nullable String authorization(
      @Nullable String inUrl, Map<String, String> options) {
    String token = options.get(TOKEN);
    boolean hasUser = options.containsKey(USER);
    if ((inUrl != null && hasUser) || (token != null && (inUrl != null || hasUser))) {
      throw INVALID.error(
          "The schema registry has two sets of credentials. Keep one of '%s', '%s' and those in '%s'.",
          USER, TOKEN, URL);
    }
    if (token != null) {
      if (!token.matches("\\p{Graph}+")) {
        throw INVALID.error(
            "Option '%s' is empty or has a character that no token has. Give the token alone.",
            TOKEN);
      }
      return "Bearer " + token;
    }
    String basic = hasUser ? options.get(USER) + ":" + options.get(PASSWORD) : inUrl;
    return basic == null
        ? null
        : "Basic " + Base64.getEncoder().encodeToString(basic.getBytes(UTF_8));
  }
}
