package dev.lakestream.mirror;

import java.util.concurrent.Callable;

/** Waits for a condition, for as long as the test's own timeout allows. */
final class Await {
  private Await() {}

  static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(100);
    }
  }
}
