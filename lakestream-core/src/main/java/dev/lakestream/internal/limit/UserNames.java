package dev.lakestream.internal.limit;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;

/** Names that may be any text. */
public final class UserNames {
  private static final int SHOWN_CHARACTERS = 200;

  private UserNames() {}

  /** {@code what} is the kind of name, such as "cursor name". */
  public static void check(String name, Limit length, String what) {
    if (name.isEmpty() || name.length() > length.most()) {
      throw INVALID.error(
          "Cannot use the %s '%s'. Use 1 to %s.", what, shown(name), length.amount());
    }
    // Half of a surrogate pair would be stored as a question mark, and so become another name.
    if (!UTF_8.newEncoder().canEncode(name)) {
      throw INVALID.error(
          "Cannot use the %s '%s': it is not valid Unicode. Correct it.", what, shown(name));
    }
  }

  /** As much of a user's text as a message should hold. */
  public static String shown(String text) {
    return text.length() <= SHOWN_CHARACTERS ? text : text.substring(0, SHOWN_CHARACTERS) + "...";
  }
}
