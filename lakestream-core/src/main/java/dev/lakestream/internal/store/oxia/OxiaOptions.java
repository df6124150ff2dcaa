package dev.lakestream.internal.store.oxia;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.option.Option;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The checked address of an Oxia namespace, and how to connect to it. No option names a trusted CA,
 * because Oxia's client takes only the JVM's trust store.
 */
public final class OxiaOptions {
  /** What the keys of the options start with. */
  public static final String PREFIX = "oxia.";

  static final String TLS = PREFIX + "tls";
  static final String TOKEN = PREFIX + "token";
  static final String TOKEN_FILE = PREFIX + "token-file";
  static final String REQUEST_TIMEOUT = PREFIX + "request-timeout";

  private static final Pattern ADDRESS =
      Pattern.compile(
          "oxia://(?<server>(?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):(?<port>[1-9]\\d{0,4}))/(?<namespace>[\\w.-]+)");
  private static final Pattern HEADER_VALUE = Pattern.compile("\\p{Graph}+");

  /** The option that holds the address. */
  final String optionName;

  final String server;
  final String namespace;
  final boolean tls;
  final Duration requestTimeout;
  private final @Nullable String token;
  private final @Nullable String tokenFile;

  OxiaOptions(String optionName, String address, Map<String, String> options) {
    Option.checkKnown(options.keySet(), List.of(TLS, TOKEN, TOKEN_FILE, REQUEST_TIMEOUT), "Oxia");
    Matcher parts = ADDRESS.matcher(address);
    if (!parts.matches() || Integer.parseInt(parts.group("port")) > 65_535) {
      // Not quoted, since it may hold a password.
      throw INVALID.error(
          "Cannot use this address for option '%s'. Give oxia://HOST:PORT/NAMESPACE, such as oxia://localhost:6648/default.",
          optionName);
    }
    this.optionName = optionName;
    server = parts.group("server");
    namespace = parts.group("namespace");
    tls = Option.flag(TLS, false).get(options);
    requestTimeout = Option.duration(REQUEST_TIMEOUT, "30 s").get(options);
    if (requestTimeout.isZero() || requestTimeout.compareTo(Duration.ofHours(1)) > 0) {
      throw INVALID.error(
          "Cannot set option '%s' to '%s'. It must be from 1 ms to 1 h.",
          REQUEST_TIMEOUT, options.get(REQUEST_TIMEOUT));
    }
    token = options.containsKey(TOKEN) ? checkedToken(TOKEN, options.get(TOKEN)) : null;
    tokenFile = options.get(TOKEN_FILE);
    if (token != null && tokenFile != null) {
      throw INVALID.error("Cannot set both '%s' and '%s'. Remove one.", TOKEN, TOKEN_FILE);
    }
  }

  /**
   * Fails on a malformed address, an unknown key or a bad value. Does no I/O.
   *
   * @param optionName the option that holds the address, for errors
   * @param options only those whose keys start with {@link #PREFIX}, which they keep
   */
  public static void check(String optionName, String address, Map<String, String> options) {
    var unused = new OxiaOptions(optionName, address, options);
  }

  /** The token as it is now: its file is read each time, since tokens expire and are replaced. */
  Optional<String> token() {
    if (tokenFile == null) {
      return Optional.ofNullable(token);
    }
    try {
      return Optional.of(checkedToken(TOKEN_FILE, Files.readString(Path.of(tokenFile))));
    } catch (IOException | InvalidPathException e) {
      // Neither quoted nor kept as the cause, since it may be a token given in the wrong option.
      throw INVALID.error(
          "Cannot read the file that option '%s' names (%s). It must be readable on every machine of the job.",
          TOKEN_FILE, e.getClass().getSimpleName());
    }
  }

  private static String checkedToken(String key, String text) {
    if (!HEADER_VALUE.matcher(text.strip()).matches()) {
      throw INVALID.error(
          "Cannot use the token of option '%s'. It must be one word of ASCII, without 'Bearer'.",
          key);
    }
    return text.strip();
  }

  @Override
  public String toString() {
    return "oxia://" + server + "/" + namespace;
  }
}
