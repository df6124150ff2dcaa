package dev.lakestream.api;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.io.Serializable;
import java.util.regex.Pattern;

/**
 * A stream's name within its warehouse. Names are case-sensitive, and hold up to 249 letters,
 * digits, {@code _} and {@code -}. A stream's own name may also hold dots.
 */
public record StreamId(String namespace, String name) implements Serializable {
  /** The namespace that every warehouse has. */
  public static final String DEFAULT_NAMESPACE = "default";

  private static final Pattern NAMESPACE = Pattern.compile("[\\p{L}\\p{M}\\p{N}_-]{1,249}");
  private static final Pattern NAME = Pattern.compile("(?!\\.+$)[\\p{L}\\p{M}\\p{N}_.-]{1,249}");

  public StreamId {
    if (!NAMESPACE.matcher(namespace).matches()) {
      throw INVALID.error(
          "Cannot use the namespace name '%s'. Use 1 to 249 letters, digits, _ and -.", namespace);
    }
    if (!NAME.matcher(name).matches()) {
      throw INVALID.error(
          "Cannot use the stream name '%s'. Use 1 to 249 letters, digits, _, - and dots.", name);
    }
  }

  /**
   * Reads {@code namespace.name}, split at the first dot. With no dot, the namespace is the
   * default.
   */
  public static StreamId parse(String text) {
    int dot = text.indexOf('.');
    return dot < 0
        ? new StreamId(DEFAULT_NAMESPACE, text)
        : new StreamId(text.substring(0, dot), text.substring(dot + 1));
  }

  @Override
  public String toString() {
    return namespace + "." + name;
  }
}
