package dev.lakestream.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The name of a copy's table, with variables in braces. A dollar sign before one is allowed. */
public record TableTemplate(String text) {
  static final String EXPECTED =
      "a name or namespace.name, whose variables are {stream.namespace}, {stream.name}, {stream.property.KEY} and {copy.name}";

  private static final int LONGEST_NAME = 400;
  private static final String PROPERTY = "stream.property.";
  private static final Pattern VARIABLE =
      Pattern.compile(
          "\\$?\\{(stream\\.(?:namespace|name|logicalName|property\\.[^{}]+)|copy\\.name)}");

  /** A table's place in its target. */
  public record Name(String namespace, String table) {
    @Override
    public String toString() {
      return namespace + "." + table;
    }
  }

  public TableTemplate {
    if (text.length() > LONGEST_NAME
        || !masked(text).matches("[^{}.\\p{Cntrl}][^{}\\p{Cntrl}]*(?<!\\.)")) {
      throw new IllegalArgumentException(text);
    }
  }

  /** Whether different streams get different tables. */
  public boolean variesByStream() {
    return VARIABLE
        .matcher(text)
        .results()
        .anyMatch(found -> found.group(1).matches("stream\\.(?!namespace).*"));
  }

  public Name fill(StreamId stream, Map<String, String> streamOptions, String copy) {
    Function<String, String> fill =
        part ->
            VARIABLE
                .matcher(part)
                .replaceAll(
                    found ->
                        Matcher.quoteReplacement(
                            valueOf(found.group(1), stream, streamOptions, copy)));
    // Split first, since a stream's name may have dots of its own.
    int dot = masked(text).indexOf('.');
    return new Name(
        dot < 0 ? stream.namespace() : fill.apply(text.substring(0, dot)),
        fill.apply(text.substring(dot + 1)));
  }

  private String valueOf(
      String variable, StreamId stream, Map<String, String> options, String copy) {
    if (variable.startsWith(PROPERTY)) {
      String key = variable.substring(PROPERTY.length());
      String value = options.getOrDefault(key, "");
      if (value.isBlank() || value.length() > LONGEST_NAME) {
        throw INVALID.error(
            "Cannot name the table '%s' of copy %s: option '%s' of stream %s is not set, or is too long. Set it, or change the name.",
            text, copy, key, stream);
      }
      return value;
    }
    return switch (variable) {
      case "stream.namespace" -> stream.namespace();
      case "copy.name" -> copy;
      default -> stream.name();
    };
  }

  private static String masked(String text) {
    return VARIABLE.matcher(text).replaceAll(found -> "x".repeat(found.group().length()));
  }
}
