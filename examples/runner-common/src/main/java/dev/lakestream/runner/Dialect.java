package dev.lakestream.runner;

import java.util.List;

/** The rules by which an engine's SQL quotes, comments and nests statements. */
public enum Dialect {
  FLINK,
  SPARK;

  /** Whether a backslash escapes in a string that comes right after this word, if any. */
  boolean backslashEscapes(String prefix) {
    return this == FLINK ? prefix.equals("E") : !prefix.equals("R");
  }

  boolean nestsComments() {
    return this == SPARK;
  }

  /** Whether a BEGIN after these tokens of a statement opens a block of further statements. */
  boolean opensBlock(List<String> before) {
    int count = before.size();
    return this == FLINK
        ? count >= 2 && before.subList(count - 2, count).equals(List.of("STATEMENT", "SET"))
        : count == 0
            || before.get(0).equals("BEGIN")
            || (count >= 2 && before.get(1).equals(":") && !before.get(0).equals("SET"));
  }
}
