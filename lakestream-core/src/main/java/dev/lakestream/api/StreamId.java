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

  /** The most characters that a namespace's name, or a stream's own, may have. */
  public static final int MAX_NAME_LENGTH = 249;

  private static final String LENGTH = "{1," + MAX_NAME_LENGTH + "}";
  private static final Pattern NAMESPACE = Pattern.compile("[\\p{L}\\p{M}\\p{N}_-]" + LENGTH);
  private static final Pattern NAME = Pattern.compile("(?!\\.+$)[\\p{L}\\p{M}\\p{N}_.-]" + LENGTH);

  /** Refuses a name that is not allowed. */
  public StreamId {
    if (!NAMESPACE.matcher(namespace).matches()) {
      throw INVALID.error(
          "Cannot use the namespace name '%s'. Use 1 to %d letters, digits, _ and -.",
          shown(namespace), MAX_NAME_LENGTH);
    }
    if (!NAME.matcher(name).matches()) {
      throw INVALID.error(
          "Cannot use the stream name '%s'. Use 1 to %d letters, digits, _, - and dots.",
          shown(name), MAX_NAME_LENGTH);
    }
  }

  private static String shown(String name) {
    return name.length() <= MAX_NAME_LENGTH ? name : name.substring(0, MAX_NAME_LENGTH) + "...";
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
