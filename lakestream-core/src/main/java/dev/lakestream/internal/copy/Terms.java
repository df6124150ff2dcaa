package dev.lakestream.internal.copy;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lists of terms about columns. A column is a path with dots, and backticks quote any part. */
final class Terms {
  /** A regular expression with one group. */
  static final String COLUMN = "((?:`[^`]++`|[^`(),;\\s]++)++)";

  private static final Pattern PART = Pattern.compile("`([^`]++)`|[^`.]++");
  private static final int LONGEST_LIST = 4000;

  private Terms() {}

  /**
   * Throws a runtime exception unless the text is such terms, separated by commas or semicolons.
   */
  static <T> List<T> parse(String text, String term, Function<MatchResult, T> read) {
    Matcher next =
        Pattern.compile("\\G\\s*(?:" + term + ")\\s*(?:[,;]|$)", Pattern.CASE_INSENSITIVE)
            .matcher(text);
    List<T> terms = new ArrayList<>();
    for (int end = 0; end < text.length(); end = next.end()) {
      if (text.length() > LONGEST_LIST || !next.find()) {
        throw new IllegalArgumentException(text);
      }
      terms.add(read.apply(next));
    }
    return terms;
  }

  static List<String> path(String column) {
    return PART.matcher(column)
        .results()
        .map(part -> part.group(part.group(1) == null ? 0 : 1))
        .toList();
  }
}
