package dev.lakestream.e2e.faults;

import dev.lakestream.e2e.Command;
import dev.lakestream.e2e.JvmOptions;
import dev.lakestream.e2e.faults.Schedule.Fault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import picocli.CommandLine;

/** Causes rounds of faults under load, times each recovery, and then checks every record. */
public final class FaultRun {
  private final Settings settings;
  private final Run run;
  private final Recoveries recoveries = new Recoveries();
  private final List<String> findings = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();

  /** The summary is also in the run's folder. */
  record Result(boolean passed, String summary) {}

  private FaultRun(Settings settings, Run run) {
    this.settings = settings;
    this.run = run;
  }

  public static void main(String[] args) throws Exception {
    try {
      Settings settings = Settings.parse(args);
      if (settings.help) {
        CommandLine.usage(new Settings(), System.out);
        return;
      }
      System.exit(run(settings).passed ? 0 : 1);
    } catch (CommandLine.ParameterException e) {
      System.err.println("Error: " + e.getMessage());
      System.exit(2);
    }
  }

  static Result run(Settings settings) throws Exception {
    Result result;
    try (Run run = new Run(settings.folder)) {
      run.say("Starting. Logs and the summary go to " + run.folder);
      result = new FaultRun(settings, run).perform();
    }
    Files.writeString(settings.folder.resolve("summary.md"), result.summary);
    System.out.println("\n" + result.summary);
    // After a failure, the data is evidence.
    for (String bulk : result.passed ? List.of("data", "check", "flink") : List.<String>of()) {
      Run.delete(settings.folder.resolve(bulk));
    }
    return result;
  }

  private Result perform() throws Exception {
    Load load = new Load(run, settings);
    // Whatever went wrong before, the records are counted.
    attempt(() -> causeFaults(load));
    attempt(load::drain);
    attempt(() -> check(load));
    attempt(() -> verify("S3", load.remote));
    attempt(() -> verify("local", load.local));
    return new Result(failures.isEmpty(), summary(load));
  }

  private void attempt(Run.Step step) throws InterruptedException {
    try {
      step.run();
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception | AssertionError e) {
      e.printStackTrace();
      fail(e.toString());
    }
  }

  private void fail(String why) {
    run.say("FAILED: " + why);
    failures.add(why);
  }

  private void causeFaults(Load load) throws Exception {
    List<Kind> kinds =
        settings.kinds.stream()
            .filter(kind -> load.stores.oxia.isPresent() || !kind.needsOxiaProcess())
            .toList();
    if (kinds.isEmpty()) {
      throw new IllegalStateException("Those kinds of fault need an oxia program on the PATH.");
    }
    run.say(setting(load));
    recover(load, List.of());
    ExecutorService threads = Executors.newCachedThreadPool();
    run.own(threads::shutdownNow);
    for (List<Fault> round :
        Schedule.draw(kinds, settings.faults, settings.overlap, settings.seed)) {
      List<Kind> together = round.stream().map(Fault::kind).toList();
      run.say("Fault %d of %d: %s".formatted(recoveries.faults() + 1, settings.faults, together));
      List<Callable<String>> faults = new ArrayList<>();
      for (Fault fault : round) {
        faults.add(() -> new Saboteur(load, fault.seed()).cause(fault.kind()));
      }
      List<String> details = new ArrayList<>();
      for (Future<String> fault : threads.invokeAll(faults)) {
        details.add(fault.get());
      }
      run.say("  over: " + String.join("; ", details));
      Recoveries.Recovery recovery = recover(load, together);
      recoveries.add(recovery);
      run.say(
          "  streams after %s s, tables after %s s; %,d records so far"
              .formatted(
                  Recoveries.seconds((double) recovery.streamMillis()),
                  Recoveries.seconds((double) recovery.tableMillis()),
                  generated(load)));
    }
  }

  /** Waits for all streams and tables, so that each round starts from a working system. */
  private Recoveries.Recovery recover(Load load, List<Kind> kinds) throws Exception {
    long end = System.currentTimeMillis();
    long streamMillis = 0;
    long tableMillis = 0;
    List<String> each = new ArrayList<>();
    for (Feed feed : Feed.values()) {
      long inStream = load.awaitNewRecord(feed, end) - end;
      boolean isMaterialized = feed != Feed.LOCAL || kinds.contains(Kind.FULL_WAREHOUSE_DISK);
      long inTable = isMaterialized ? load.awaitTableAppend(feed, end) - end : 0;
      each.add(feed + " " + Recoveries.seconds((double) inStream));
      if (kinds.stream().anyMatch(kind -> kind.hinders(feed))) {
        streamMillis = Math.max(streamMillis, inStream);
        tableMillis = Math.max(tableMillis, inTable);
      }
    }
    run.say("  seconds to new records: " + String.join(", ", each));
    load.localMaterializer.stop(false);
    return new Recoveries.Recovery(kinds, streamMillis, tableMillis);
  }

  private void check(Load load) throws Exception {
    run.say("Checking the records");
    Checker checker = new Checker(run.folder.resolve("check"));
    for (Feed feed : Feed.values()) {
      checker.add(
          load.lake(feed),
          new Checker.Expected(
              feed.id(),
              load.supply.count(feed),
              feed.isKeyed(),
              feed == Feed.COPY ? Feed.KEYLESS.id() : null,
              load.readers.get(feed).file));
    }
    report("The checker", checker.check());
  }

  private void verify(String name, Lake lake) throws Exception {
    run.say("Verifying the " + name + " warehouse");
    String launcher = Command.PROJECT.resolve("lakestream").toString();
    List<String> command = new ArrayList<>(List.of(launcher, "verify"));
    command.addAll(lake.arguments("--option"));
    findings.addAll(List.of("", "./lakestream verify, on the " + name + " warehouse:"));
    Path logs = run.folder.resolve("logs/verify-" + name);
    Map<String, String> environment = Map.of("JAVA_OPTS", JvmOptions.UNVERIFIED);
    report("verify", new Command(run.folder, environment, command, logs).await());
  }

  private void report(String who, Command.Outcome outcome) {
    findings.addAll((outcome.out() + outcome.err()).lines().toList());
    if (outcome.exitCode() != 0) {
      fail(who + " found something wrong.");
    }
  }

  private static long generated(Load load) {
    return Supply.RECORDS_PER_ID * load.supply.count(Feed.KEYED);
  }

  private static String setting(Load load) {
    return (load.stores.oxia.isPresent()
            ? "Oxia is a real server."
            : "Oxia is a stand-in, NOT a real server, so its faults are only those of the proxy.")
        + (load.checkpointDisk.isMounted
            ? " A full disk is a full tmpfs."
            : " No tmpfs is mounted, so a full disk is only a limit on the size of files.");
  }

  private String summary(Load load) {
    List<String> lines = new ArrayList<>();
    lines.add("# Fault run: " + (failures.isEmpty() ? "passed" : "FAILED"));
    lines.add("");
    lines.add(
        String.format(
            Locale.ROOT,
            "Seed %d: %d faults and %,d records on S3, in %d s on %d cores. Besides, %,d were copied and %,d written to a local warehouse.",
            settings.seed,
            recoveries.faults(),
            generated(load),
            run.seconds(),
            Runtime.getRuntime().availableProcessors(),
            load.supply.count(Feed.COPY),
            load.supply.count(Feed.LOCAL)));
    lines.add(setting(load));
    lines.add("");
    lines.addAll(recoveries.table());
    lines.add("");
    failures.forEach(failure -> lines.add("- FAILED: " + failure));
    run.counts.forEach((event, count) -> lines.add("- " + event + ": " + count));
    lines.addAll(List.of("", "```"));
    lines.addAll(findings);
    lines.add("```");
    return String.join("\n", lines) + "\n";
  }
}
