package dev.lakestream.runner.flink;

import dev.lakestream.mirror.MirrorJob;
import dev.lakestream.runner.Program;
import java.io.Writer;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** Runs the mirror job on an embedded Flink. */
@CommandLine.Command
final class MirrorCommand implements Program.Command {
  @SuppressWarnings("NullAway.Init") // picocli makes it
  @Mixin
  private MirrorJob job;

  @Override
  public void run(Writer out) throws Exception {
    job.run(EmbeddedFlink.streamEnvironment(), System.err);
  }
}
