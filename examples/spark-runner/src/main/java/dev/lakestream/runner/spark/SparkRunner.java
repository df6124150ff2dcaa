package dev.lakestream.runner.spark;

import dev.lakestream.runner.Causes;
import dev.lakestream.runner.Dialect;
import dev.lakestream.runner.Program;
import dev.lakestream.runner.SqlCommand;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.AnalysisException;

/** The entry point for {@code spark-sql} and the quickstart's second half. */
public final class SparkRunner {
  /** A failed job's stack trace, and the SQL or plan that Spark appends to a message. */
  private static final Pattern NOISE =
      Pattern.compile("^Job aborted.*|\\n== SQL.*|;\\n.*", Pattern.DOTALL);

  private SparkRunner() {}

  public static void main(String[] args) throws IOException {
    Program.main(
        args,
        Map.of(
            "spark-sql",
            () -> new SqlCommand(Dialect.SPARK, EmbeddedSpark::new),
            "quickstart",
            QuickstartReader::new),
        new Causes(
            List.of(AnalysisException.class), message -> NOISE.matcher(message).replaceFirst("")));
  }
}
