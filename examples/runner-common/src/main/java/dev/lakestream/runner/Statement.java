package dev.lakestream.runner;

/** One statement of a script, without its semicolon. Lines and columns count from 1. */
record Statement(String sql, int line, int column) {
  /** The SQL where it is in its file, so that positions in an engine's errors are the file's. */
  String inPlace() {
    return "\n".repeat(line - 1) + " ".repeat(column - 1) + sql;
  }
}
