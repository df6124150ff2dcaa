package dev.lakestream.internal.warehouse;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Lets an option name a secret, as {@code ${env:NAME}} or {@code ${file:PATH}}, in place of holding
 * it. Engines keep and show the options that users type, and only the reference travels with a job.
 */
public final class Secrets {
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "secret|password|token$|credential$|access-key|^adls\\.(sas-token\\.|.*\\.key$)|^(schema-registry\\.)?(url|user)$");
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):(.+)}");

  private Secrets() {}

  /** The options with each reference replaced by what it names on this machine. */
  public static Map<String, String> resolve(Map<String, String> options) {
    Map<String, String> resolved = new TreeMap<>(options);
    resolved.replaceAll(
        (key, value) -> {
          Matcher reference = REFERENCE.matcher(value);
          return SECRET_KEY.matcher(key).find() && reference.matches()
              ? read(key, reference.group(1), reference.group(2))
              : value;
        });
    return resolved;
  }

  /** The same, without the references that name nothing on this machine. */
  public static Map<String, String> resolveAvailable(Map<String, String> options) {
    Map<String, String> resolved = new TreeMap<>();
    options.forEach(
        (key, value) -> {
          try {
            resolved.putAll(resolve(Map.of(key, value)));
          } catch (LakestreamException unset) {
            // This process has never held it.
          }
        });
    return resolved;
  }

  private static String read(String key, String kind, String name) {
    try {
      String secret = kind.equals("env") ? System.getenv(name) : Files.readString(Path.of(name));
      if (secret == null) {
        throw INVALID.error(
            "Option '%s' names the environment variable %s, which is not set. Set it for every process of the job.",
            key, name);
      }
      return secret.strip();
    } catch (IOException | InvalidPathException e) {
      throw INVALID.error(
          e,
          "Option '%s' names the file %s, which cannot be read. Put it on every machine of the job.",
          key,
          name);
    }
  }
}
