package dev.lakestream.bench.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line. It ends with 1 if a case failed, and with 2 on a wrong argument. */
@Command(
    name = "e2e-tests/bench",
    sortOptions = false,
    description = "Measures the bundles beside the Kafka stack, and checks every result.")
public final class Bench implements Callable<Integer> {
  @Spec private CommandSpec command;

  @Parameters(paramLabel = "CASE", description = "Cases or groups. Default: kafka")
  private List<String> names = List.of("kafka");

  @Option(names = "--json", description = "Print one JSON object for each case, not a table.")
  private boolean json;

  @Mixin private Settings settings = new Settings();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final List<Case> known;

  private Bench(List<Case> known) {
    this.known = known;
  }

  public static void main(String[] args) {
    System.exit(
        run(
            Case.ALL,
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            args));
  }

  static int run(List<Case> known, PrintWriter out, PrintWriter err, String... args) {
    CommandLine line =
        new CommandLine(new Bench(known))
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false);
    line.getCommandSpec()
        .usageMessage()
        .footer(
            "%nGroups and their cases:",
            Case.describe(known), "%n'jmh' as the first argument runs the hot loops instead.");
    return line.setOut(out).setErr(err).execute(args);
  }

  @Override
  public Integer call() throws Exception {
    checkArguments();
    List<Case> chosen =
        known.stream().filter(one -> names.stream().anyMatch(one::answersTo)).toList();
    PrintWriter out = command.commandLine().getOut();
    PrintWriter err = command.commandLine().getErr();
    List<Result> results = new ArrayList<>();
    long began = System.nanoTime();
    try (Lab lab = new Lab(settings)) {
      for (Case one : chosen) {
        err.printf("%4d s  %s%n", (System.nanoTime() - began) / 1_000_000_000, one.name());
        try {
          Result result = one.body().run(lab).named(one.name());
          results.add(result);
          if (json) {
            out.println(Report.json(result));
          }
        } catch (Exception e) {
          err.println("Case " + one.name() + " failed:");
          e.printStackTrace(err);
        }
      }
    }
    err.printf("%4d s  in all%n", (System.nanoTime() - began) / 1_000_000_000);
    if (!json) {
      Report.table(results).forEach(out::println);
    }
    return results.size() == chosen.size() ? 0 : 1;
  }

  private void checkArguments() {
    for (String name : names) {
      require(
          known.stream().anyMatch(one -> one.answersTo(name)),
          "There is no case or group '" + name + "'.");
    }
    require(settings.runs >= 1, "--runs must be at least 1.");
    require(
        settings.scale > 0 && settings.scale <= 100, "--scale must be above 0, and at most 100.");
    require(settings.heapMegabytes >= 512, "--heap must be at least 512, or Spark does not start.");
  }

  private void require(boolean holds, String message) {
    if (!holds) {
      throw new ParameterException(command.commandLine(), message);
    }
  }
}
