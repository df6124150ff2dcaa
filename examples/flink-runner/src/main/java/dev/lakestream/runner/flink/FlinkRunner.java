package dev.lakestream.runner.flink;

import dev.lakestream.runner.Causes;
import dev.lakestream.runner.Dialect;
import dev.lakestream.runner.Program;
import dev.lakestream.runner.SqlCommand;
import dev.lakestream.runner.VerifyCommand;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;

/** The entry point for all commands but {@code spark-sql} and the quickstart's second half. */
public final class FlinkRunner {
  /** Whole messages that only say that something failed, and the long tails of others. */
  private static final Pattern NOISE =
      Pattern.compile(
          "^(Failed to (execute sql|wait job finish|fetch next result|fetch job execution result)"
              + "|Job execution failed|Recovery is suppressed by|Global failure triggered by"
              + "|One or more fetchers have|SplitFetcher thread|Could not forward element).*"
              + "|\\s*(Was expecting|Table options are:).*",
          Pattern.DOTALL);

  private FlinkRunner() {}

  public static void main(String[] args) throws IOException {
    Program.main(
        args,
        Map.of(
            "flink-sql", () -> new SqlCommand(Dialect.FLINK, FlinkSession::new),
            "materialize", MaterializeCommand::new,
            "mirror", FlinkRunner::mirror,
            "verify", VerifyCommand::new,
            "quickstart", QuickstartWriter::new),
        new Causes(
            List.of(SqlParserException.class, ValidationException.class),
            message -> NOISE.matcher(message).replaceFirst("")));
  }

  /** The other commands work without the mirror's jars. */
  private static Program.Command mirror() {
    return FlinkRunner.class.getResource("/dev/lakestream/mirror/MirrorJob.class") == null
        ? new MissingMirrorCommand()
        : new MirrorCommand();
  }
}
