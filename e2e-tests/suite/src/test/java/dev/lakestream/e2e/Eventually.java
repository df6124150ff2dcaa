package dev.lakestream.e2e;

import java.io.IOException;
import java.time.Duration;

/** Waits for something that another process brings about. */
final class Eventually {
  private static final Duration LIMIT = Duration.ofMinutes(3);

  private Eventually() {}

  interface Check {
    void run() throws IOException, InterruptedException;
  }

  /** Repeats the check until it passes. At the limit, its failure is the test's. */
  static void passes(Check check) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    while (true) {
      try {
        check.run();
        return;
      } catch (AssertionError | IOException e) {
        if (System.nanoTime() - deadline > 0) {
          throw e;
        }
        Thread.sleep(1000);
      }
    }
  }
}
