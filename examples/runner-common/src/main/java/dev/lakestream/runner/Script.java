package dev.lakestream.runner;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** The statements of a SQL file. */
public final class Script {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private final Path file;
  private final List<Statement> statements;

  /** Its message is the statement's place, and its cause is why it failed. */
  static final class StatementFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StatementFailure(String place, Throwable cause) {
      super(place, cause);
    }
  }

  private Script(Path file, List<Statement> statements) {
    this.file = file;
    this.statements = statements;
  }

  public static Script read(Path file, Dialect dialect) {
    String text = readText(file).replaceAll("\r\n?", "\n");
    String sql = text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    return new Script(file, Splitter.split(file.toString(), sql, dialect));
  }

  private static String readText(Path file) {
    try {
      return Files.readString(file);
    } catch (CharacterCodingException e) {
      throw INVALID.error(e, "Cannot read script %s: it is not UTF-8. Save it as UTF-8.", file);
    } catch (NoSuchFileException e) {
      throw INVALID.error(e, "Cannot read script %s: there is no such file.", file);
    } catch (IOException e) {
      throw INVALID.error(e, "Cannot read script %s: %s", file, e);
    }
  }

  Script replacing(String text, String replacement) {
    return new Script(
        file,
        statements.stream()
            .map(s -> new Statement(s.sql().replace(text, replacement), s.line(), s.column()))
            .toList());
  }

  /** Runs the statements one after another, and stops at the first that fails. */
  public void run(SqlSession session, ResultPrinter printer) {
    for (Statement statement : statements) {
      try {
        session.execute(statement.inPlace(), printer);
      } catch (Exception | LinkageError | AssertionError | VirtualMachineError e) {
        throw new StatementFailure(file + ", line " + statement.line(), e);
      }
    }
  }
}
