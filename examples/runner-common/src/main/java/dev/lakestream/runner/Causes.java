package dev.lakestream.runner;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Finds the real cause among the wrappers that an engine puts round it.
 *
 * @param userErrors the engine's exceptions for a mistake in a statement
 * @param message an exception's message, without the engine's listings and plans
 */
public record Causes(List<Class<? extends Throwable>> userErrors, UnaryOperator<String> message) {
  private static final int MESSAGES_SHOWN = 2;

  /** Whether the message says all there is to say, so that a log would not help. */
  boolean isExpected(Throwable failure) {
    return chain(failure).stream()
        .anyMatch(
            cause ->
                cause instanceof LakestreamException
                    || userErrors.stream().anyMatch(type -> type.isInstance(cause)));
  }

  /** The cause on one line, after the statement's place if a statement failed. */
  String describe(Throwable failure) {
    if (failure instanceof Script.StatementFailure statement) {
      return statement.getMessage() + ": " + describe(requireNonNull(statement.getCause()));
    }
    List<Throwable> chain = chain(failure);
    return oneLine(
        chain.stream()
            .filter(LakestreamException.class::isInstance)
            .findFirst()
            .map(Throwable::getMessage)
            .orElseGet(() -> innermostMessages(chain)));
  }

  private String innermostMessages(List<Throwable> chain) {
    List<String> messages = new ArrayList<>();
    for (Throwable cause : chain) {
      String whole = cause.getMessage();
      if (cause.getCause() != null
          && (whole == null || whole.equals(cause.getCause().toString()))) {
        continue;
      }
      // The message of an Error or a FileSystemException may be no more than a name.
      boolean needsType =
          whole == null || cause instanceof Error || cause instanceof FileSystemException;
      String text = needsType ? cause.toString() : message.apply(requireNonNull(whole)).strip();
      if (!text.isEmpty() && messages.stream().noneMatch(outer -> outer.contains(text))) {
        messages.add(text);
      }
    }
    return messages.isEmpty()
        ? chain.get(chain.size() - 1).toString()
        : String.join(
            ": ", messages.subList(Math.max(0, messages.size() - MESSAGES_SHOWN), messages.size()));
  }

  static String oneLine(String text) {
    return text.strip().replaceAll("\\s*\\R\\s*", " ");
  }

  private static List<Throwable> chain(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable cause = failure;
        cause != null && !chain.contains(cause);
        cause = cause.getCause()) {
      chain.add(cause);
    }
    return chain;
  }
}
