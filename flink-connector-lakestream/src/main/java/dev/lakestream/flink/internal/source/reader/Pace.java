package dev.lakestream.flink.internal.source.reader;

/**
 * How many records a streaming reader emits before it frees the task's thread, which checkpoints
 * and timers wait for. Runs grow only while they are quick, so a slow pipeline gets single records.
 */
final class Pace {
  private static final int LONGEST_RUN = 64;
  private static final long QUICK_NANOS = 100_000;

  private int run = 1;

  int run() {
    return run;
  }

  void onRun(long nanos) {
    run = nanos < QUICK_NANOS ? Math.min(LONGEST_RUN, 2 * run) : 1;
  }
}
