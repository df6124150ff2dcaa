package dev.lakestream.runner.flink;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.runner.Program;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Unmatched;

/** Stands in for {@link MirrorCommand} where its module is not on the class path. */
@CommandLine.Command
final class MissingMirrorCommand implements Program.Command {
  @Unmatched List<String> anyArguments = new ArrayList<>();

  @Override
  public void run(Writer out) {
    throw LakestreamException.Kind.INVALID.error(
        "Cannot use the mirror: its module is missing. Add lakestream-mirror-VERSION.jar and its dependencies to the class path, or give lakestream-mirror-VERSION-bundle.jar to flink run.");
  }
}
