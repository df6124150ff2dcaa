package dev.lakestream.runner;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.operate.Verify;
import dev.lakestream.internal.verify.Finding;
import dev.lakestream.internal.verify.Report;
import dev.lakestream.internal.verify.Verifier;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseArguments;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.IOException;
import java.io.Writer;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Checks a warehouse, with no engine. Findings go to stdout, and damage fails the command. */
@CommandLine.Command
public final class VerifyCommand implements Program.Command {
  @Option(names = "--streams", paramLabel = "REGEX")
  private @Nullable Pattern streams;

  @Option(names = "--quick")
  private boolean quick;

  @Option(names = "--output")
  private Output output = Output.TEXT;

  @Mixin private WarehouseArguments warehouse = new WarehouseArguments();

  private enum Output {
    TEXT,
    JSON
  }

  @Override
  public void run(Writer out) throws IOException {
    WarehouseConfig config = warehouse.toConfig();
    Report report =
        Warehouse.verify(
            config,
            streams == null ? Verifier.ALL_STREAMS : StreamSelection.matching(streams),
            quick ? Verifier.Depth.QUICK : Verifier.Depth.FULL);
    for (Finding finding : report.findings()) {
      if (output == Output.JSON) {
        printJson(finding, out);
      } else {
        printText(finding, out);
      }
    }
    out.flush();
    System.err.println(report.summary());
    if (report.isDamaged()) {
      throw CORRUPT.error(
          "Warehouse %s is damaged. Finding 1 of %d: %s",
          config, report.damage(), report.findings().get(0).headline());
    }
    if (streams != null && report.streams() == 0) {
      throw NOT_FOUND.error(
          "No stream of warehouse %s matches '%s', so none was checked. Give a pattern for the whole namespace.name.",
          config, streams);
    }
  }

  private static void printJson(Finding finding, Writer out) throws IOException {
    try (JsonGenerator json = Values.JSON.createGenerator(out)) {
      Values.write(json, Verify.toFields(finding));
    }
    out.write('\n');
  }

  private static void printText(Finding finding, Writer out) throws IOException {
    out.write(
        finding.fault().severity().toUpperCase(Locale.ROOT) + " " + finding.headline() + "\n");
    out.write("  " + finding.repair().advice() + "\n");
    if (finding.repair().call() != null) {
      out.write("  " + finding.repair().call() + ";\n");
    }
  }
}
