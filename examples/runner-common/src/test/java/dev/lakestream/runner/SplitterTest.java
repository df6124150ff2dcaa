package dev.lakestream.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SplitterTest {
  @ParameterizedTest
  @EnumSource
  void semicolonsInQuotesAndCommentsEndNothing(Dialect dialect) {
    String script =
        """
        -- it's a comment;
        select 'a;''b', `c;``d` /* e; ' */ from t -- f;
        ;;

        /* only a comment */ ; SELECT /*+ HINT(1) */ '--', '/*' -- no final semicolon
        """;

    assertThat(Splitter.split("s.sql", script, dialect))
        .containsExactly(
            new Statement("select 'a;''b', `c;``d` /* e; ' */ from t", 2, 1),
            new Statement("SELECT /*+ HINT(1) */ '--', '/*'", 5, 24));
  }

  @ParameterizedTest
  @EnumSource
  void aScriptOfCommentsHasNoStatement(Dialect dialect) {
    assertThat(Splitter.split("s.sql", " \n-- a\n/* b */ --", dialect)).isEmpty();
  }

  @Test
  void flinkTakesABackslashLiterallyExceptInAnEscapeString() {
    assertSplits(Dialect.FLINK, "SELECT 'C:\\'", "SELECT e'it''s \\';'", "SELECT CASE'\\'");
  }

  @Test
  void sparkTakesABackslashAsAnEscapeExceptInARawString() {
    assertSplits(
        Dialect.SPARK, "SELECT 'it\\'s;', \"\\\";\", '\\\\'", "SELECT r'C:\\', `\\`", "END");
  }

  @Test
  void onlySparkNestsComments() {
    assertSplits(Dialect.SPARK, "SELECT /* a /* b */ ; */ 1", "SELECT 2");
    assertSplits(Dialect.FLINK, "SELECT /* logs/*.json */ 1", "SELECT 2");
  }

  @Test
  void aStatementSetIsOneStatement() {
    assertSplits(
        Dialect.FLINK,
        """
        execute Statement /* c */ SET begin
          INSERT INTO a SELECT CASE WHEN x THEN 1 END;
          INSERT INTO b SELECT `end` FROM t; -- last
        end""",
        "BEGIN STATEMENT SET",
        "SELECT 1");
  }

  @Test
  void aSparkBlockIsOneStatement() {
    assertSplits(
        Dialect.SPARK,
        "BEGIN DECLARE n INT = 0; IF n = 0 THEN BEGIN SELECT 1; END; END IF; END",
        "work: BEGIN SELECT 1; END work",
        "SELECT begin FROM t",
        "SELECT 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'open", "`open", "/* open", "'open\\"})
  void whatNeverEndsIsReportedWithItsLine(String open) {
    assertThatThrownBy(() -> Splitter.split("s.sql", "SELECT 1;\n\nSELECT " + open, Dialect.SPARK))
        .hasMessageStartingWith("s.sql, line 3: ")
        .hasMessageContaining("never ends");
  }

  private static void assertSplits(Dialect dialect, String... statements) {
    assertThat(Splitter.split("s.sql", String.join(";\n", statements), dialect))
        .map(Statement::sql)
        .containsExactly(statements);
  }
}
