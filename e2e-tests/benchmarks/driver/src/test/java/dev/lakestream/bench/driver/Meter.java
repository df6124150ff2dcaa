package dev.lakestream.bench.driver;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;

/** Reads the clocks and counters around a stack's work in one engine. */
final class Meter {
  // One run would leave the stack with the shorter runs the colder JVM.
  private static final long WARM_CPU_SECONDS = 45;

  interface Step {
    void run() throws Exception;
  }

  /** Sets a run up, calls {@link #time} once, and checks what was done. */
  interface Run {
    Cost run(boolean isWarmUp) throws Exception;
  }

  private final Stack stack;
  private final WorkerProcess engine;

  Meter(Stack stack, WorkerProcess engine) {
    this.stack = stack;
    this.engine = engine;
  }

  /** Warms up, and gives the median of the runs after that. */
  Cost measure(String label, Settings settings, Run run) throws Exception {
    prepareProfiler(settings);
    do {
      show(label, "warm-up", run.run(true));
    } while (engine.cpuSeconds() < settings.scaled(WARM_CPU_SECONDS, 0));
    return profiled(
        label,
        settings.profile && stack instanceof LakestreamStack,
        () -> {
          List<Cost> runs = new ArrayList<>();
          for (int number = 1; number <= settings.runs; number++) {
            runs.add(show(label, "run " + number, run.run(false)));
          }
          return Cost.median(runs);
        });
  }

  /** A JVM's first recording throws its compiled code away, so one must come before the warm-up. */
  void prepareProfiler(Settings settings) throws Exception {
    if (settings.profile && stack instanceof LakestreamStack) {
      engine.jvm().startProfile();
      engine.jvm().stopProfile(Lab.OUTPUT.resolve("first.jfr").toString());
    }
  }

  Cost profiled(String label, boolean isWanted, Callable<Cost> work) throws Exception {
    if (!isWanted) {
      return work.call();
    }
    engine.jvm().startProfile();
    Cost cost = work.call();
    Path file = Lab.OUTPUT.resolve(label + ".jfr");
    engine.jvm().stopProfile(file.toString());
    Profile.topFrames(file).forEach(System.err::println);
    return cost;
  }

  Cost time(Events events, Step pass) throws Exception {
    return time(events, Duration.ZERO, pass);
  }

  /** Repeats a pass that is too short to time well until it has lasted long enough. */
  Cost time(Events events, Duration atLeast, Step pass) throws Exception {
    engine.jvm().collectGarbage();
    Map<String, Double> before = read();
    long end = System.nanoTime() + atLeast.toNanos();
    int passes = 0;
    do {
      pass.run();
      passes++;
    } while (System.nanoTime() - end < 0);
    Map<String, Double> amounts = read();
    for (Map.Entry<String, Double> amount : amounts.entrySet()) {
      amount.setValue((amount.getValue() - before.get(amount.getKey())) / passes);
    }
    return new Cost(events, amounts);
  }

  private Map<String, Double> read() {
    Map<String, Double> now = new HashMap<>(stack.counters());
    now.put(Cost.JOB, engine.cpuSeconds());
    now.put(Cost.WALL, System.nanoTime() / 1e9);
    return now;
  }

  static Cost show(String label, String run, Cost cost) {
    System.err.printf(
        Locale.ROOT,
        "        %s, %s: %.2f s; CPU-s: %.2f in the job, %.2f in servers%n",
        label,
        run,
        cost.of(Cost.WALL),
        cost.of(Cost.JOB),
        cost.of(Cost.SERVERS));
    return cost;
  }
}
