package dev.lakestream.internal.copy;

import java.util.List;

/** One term of option {@code sort-by}. Nulls are the least values, unless it says otherwise. */
public record SortTerm(List<String> path, boolean descending, boolean nullsFirst) {
  static final String EXPECTED =
      "columns separated by commas, each with an optional ASC or DESC, and NULLS FIRST or NULLS LAST";

  static List<SortTerm> parseAll(String text) {
    return Terms.parse(
        text,
        Terms.COLUMN + "(?:\\s+(asc|desc))?(?:\\s+nulls\\s+(first|last))?",
        term -> {
          boolean descending = "desc".equalsIgnoreCase(term.group(2));
          return new SortTerm(
              Terms.path(term.group(1)),
              descending,
              term.group(3) == null ? !descending : term.group(3).equalsIgnoreCase("first"));
        });
  }
}
