package dev.lakestream.runner.flink;

import dev.lakestream.materialize.MaterializeJob;
import dev.lakestream.runner.Program;
import java.io.Writer;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** Runs the materialization job on an embedded Flink. */
@CommandLine.Command
final class MaterializeCommand implements Program.Command {
  @SuppressWarnings("NullAway.Init") // picocli makes it
  @Mixin
  private MaterializeJob job;

  @Override
  public void run(Writer out) throws Exception {
    job.run(EmbeddedFlink.streamEnvironment(), System.err);
  }
}
