package dev.lakestream.bench;

import java.util.Arrays;
import java.util.Locale;

/** Times a case: one run to warm up, then the median of three, as a table row. */
final class Meter {
  static final int RUNS = 4;

  /** One run, numbered from 0. */
  interface Case {
    void run(int number) throws Exception;
  }

  private Meter() {}

  static void measure(String name, int records, Case work) throws Exception {
    double[] wall = new double[RUNS];
    double[] cpu = new double[RUNS];
    for (int run = 0; run < RUNS; run++) {
      double cpuBefore = cpuSeconds();
      long began = System.nanoTime();
      work.run(run);
      wall[run] = (System.nanoTime() - began) / 1e9;
      cpu[run] = cpuSeconds() - cpuBefore;
    }
    System.out.printf(
        Locale.ROOT,
        "| %-22s | %,11.0f | %8.1f | %17.2f |%n",
        name,
        records / median(wall),
        median(wall),
        median(cpu) * 1e6 / records);
  }

  static void check(String what, Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new IllegalStateException(what + " should be " + expected + " but is " + actual);
    }
  }

  private static double median(double[] runs) {
    return Arrays.stream(runs, 1, RUNS).sorted().toArray()[(RUNS - 1) / 2];
  }

  private static double cpuSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }
}
