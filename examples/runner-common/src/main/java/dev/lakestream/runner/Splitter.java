package dev.lakestream.runner;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntPredicate;

/** Cuts a script at the semicolons that are outside quotes, comments and BEGIN ... END blocks. */
final class Splitter {
  /** After END, these close a control statement, not a block. */
  private static final Set<String> CONTROL_WORDS =
      Set.of("IF", "CASE", "WHILE", "LOOP", "REPEAT", "FOR");

  private final String name;
  private final String text;
  private final Dialect dialect;
  private int position;
  private int line = 1;
  private int lineStart;

  /** A word in upper case, a whole quoted text as its quote, or any other one character. */
  private record Token(String kind, int start, int end, int line, int column) {}

  private Splitter(String name, String text, Dialect dialect) {
    this.name = name;
    this.text = text;
    this.dialect = dialect;
  }

  /** {@code name} is for errors. Comments before and after a statement are left out of it. */
  static List<Statement> split(String name, String text, Dialect dialect) {
    return new Splitter(name, text, dialect).statements();
  }

  private List<Statement> statements() {
    List<Token> tokens = tokens();
    List<String> kinds = tokens.stream().map(Token::kind).toList();
    List<Statement> statements = new ArrayList<>();
    for (int first = 0; first < tokens.size(); ) {
      int end = endOfStatement(kinds, first);
      if (end > first) {
        Token start = tokens.get(first);
        String sql = text.substring(start.start(), tokens.get(end - 1).end());
        statements.add(new Statement(sql, start.line(), start.column()));
      }
      first = end + 1;
    }
    return statements;
  }

  private int endOfStatement(List<String> kinds, int first) {
    int depth = 0;
    for (int i = first; i < kinds.size(); i++) {
      String kind = kinds.get(i);
      if (kind.equals(";") && depth == 0) {
        return i;
      } else if (kind.equals("BEGIN") && dialect.opensBlock(kinds.subList(first, i))) {
        depth++;
      } else if (depth > 0 && closesBlock(kinds, i)) {
        depth--;
      }
    }
    return kinds.size();
  }

  /** The END of a CASE expression follows a value, never a semicolon. */
  private static boolean closesBlock(List<String> kinds, int i) {
    return kinds.get(i).equals("END")
        && (kinds.get(i - 1).equals(";") || kinds.get(i - 1).equals("BEGIN"))
        && (i + 1 == kinds.size() || !CONTROL_WORDS.contains(kinds.get(i + 1)));
  }

  private List<Token> tokens() {
    List<Token> tokens = new ArrayList<>();
    String adjoining = "";
    while (position < text.length()) {
      int start = position;
      int startLine = line;
      int column = start - lineStart + 1;
      adjoining = skipToken(adjoining);
      if (!adjoining.isEmpty()) {
        tokens.add(new Token(adjoining, start, position, startLine, column));
      }
    }
    return tokens;
  }

  /** Returns the token's kind, which is empty for space and comments. */
  private String skipToken(String adjoining) {
    int start = position;
    char first = text.charAt(start);
    if (text.startsWith("--", start)) {
      skipWhile(c -> c != '\n');
      return "";
    } else if (text.startsWith("/*", start)) {
      skipComment();
      return "";
    } else if (first == '\'' || first == '"' || first == '`') {
      skipQuoted(first, first != '`' && dialect.backslashEscapes(adjoining));
      return String.valueOf(first);
    } else if (isWordPart(first)) {
      skipWhile(Splitter::isWordPart);
      return text.substring(start, position).toUpperCase(Locale.ROOT);
    }
    advance();
    return Character.isWhitespace(first) ? "" : String.valueOf(first);
  }

  private void skipComment() {
    int startLine = line;
    position += 2;
    for (int depth = 1; depth > 0; ) {
      requireMore("comment", "*/", startLine);
      if (text.startsWith("*/", position)) {
        position += 2;
        depth--;
      } else if (dialect.nestsComments()
          && text.startsWith("/*", position)
          && !text.startsWith("/*+", position)) {
        position += 2;
        depth++;
      } else {
        advance();
      }
    }
  }

  private void skipQuoted(char quote, boolean backslashEscapes) {
    int startLine = line;
    advance();
    while (true) {
      requireMore("quoted text", String.valueOf(quote), startLine);
      char c = advance();
      boolean more = position < text.length();
      if (more
          && ((c == '\\' && backslashEscapes) || (c == quote && text.charAt(position) == quote))) {
        advance();
      } else if (c == quote) {
        return;
      }
    }
  }

  private void requireMore(String what, String closer, int startLine) {
    if (position >= text.length()) {
      throw INVALID.error(
          "%s, line %d: the %s that starts here never ends. Close it with %s",
          name, startLine, what, closer);
    }
  }

  private void skipWhile(IntPredicate skip) {
    while (position < text.length() && skip.test(text.charAt(position))) {
      advance();
    }
  }

  private char advance() {
    char c = text.charAt(position++);
    if (c == '\n') {
      line++;
      lineStart = position;
    }
    return c;
  }

  private static boolean isWordPart(int c) {
    return Character.isLetterOrDigit(c) || c == '_';
  }
}
