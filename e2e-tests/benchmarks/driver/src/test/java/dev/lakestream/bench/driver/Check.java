package dev.lakestream.bench.driver;

/** A figure counts only if the work was done right. */
final class Check {
  private Check() {}

  static void equal(String what, Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new IllegalStateException(what + " should be " + expected + " but is " + actual);
    }
  }
}
