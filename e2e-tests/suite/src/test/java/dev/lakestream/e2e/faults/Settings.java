package dev.lakestream.e2e.faults;

import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** A run's command line. */
@CommandLine.Command(
    name = "e2e-tests/fault-run",
    sortOptions = false,
    showDefaultValues = true,
    description =
        "Breaks real Flink, Spark, Oxia and S3 processes under load, then checks each record.")
final class Settings {
  @Option(names = "--faults", description = "How many faults to cause.")
  int faults = 30;

  @Option(
      names = "--records",
      description =
          "The fewest records to generate in S3. The load goes on while there are faults.")
  long records = 3_000_000;

  @Option(names = "--seed", description = "Decides the faults, their order and their lengths.")
  long seed = 1;

  @Option(
      names = "--kinds",
      split = ",",
      paramLabel = "KIND",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "Only these, of: ${COMPLETION-CANDIDATES}")
  List<Kind> kinds = List.of(Kind.values());

  @Option(names = "--overlap", description = "The chance that another fault joins one, 0 to 1.")
  double overlap = 0.4;

  @Option(
      names = "--slowdown",
      description =
          "For a busy machine: multiplies Flink's heartbeat timeout and checkpoint intervals,"
              + " and the time over which the records are spread.")
  int slowdown = 1;

  @Option(names = "--folder", description = "A new folder, for the logs, the data and summary.md.")
  Path folder = Path.of("target", "fault-run-" + System.currentTimeMillis());

  @Option(
      names = "--no-mounts",
      description = "Limit the size of files instead of filling a tmpfs.")
  boolean noMounts;

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  /** Throws a {@link CommandLine.ParameterException} if the arguments make no sense. */
  static Settings parse(String... arguments) {
    Settings settings = new Settings();
    CommandLine line = new CommandLine(settings).setCaseInsensitiveEnumValuesAllowed(true);
    line.parseArgs(arguments);
    if (settings.faults < 1 || settings.records < 1000 || settings.slowdown < 1) {
      throw new CommandLine.ParameterException(
          line, "Give at least 1 fault, 1000 records and a slowdown of 1.");
    }
    if (!(settings.overlap >= 0 && settings.overlap <= 1)) {
      throw new CommandLine.ParameterException(line, "--overlap must be from 0 to 1.");
    }
    settings.folder = settings.folder.toAbsolutePath();
    if (settings.folder.toFile().exists()) {
      throw new CommandLine.ParameterException(
          line, settings.folder + " exists. Name a new folder.");
    }
    return settings;
  }
}
