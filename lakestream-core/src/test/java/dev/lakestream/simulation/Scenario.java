package dev.lakestream.simulation;

import static dev.lakestream.simulation.stores.Fault.CRASH_AFTER;
import static dev.lakestream.simulation.stores.Fault.CRASH_BEFORE;
import static dev.lakestream.simulation.stores.Fault.ECHO;
import static dev.lakestream.simulation.stores.Fault.PAUSE_AFTER;
import static dev.lakestream.simulation.stores.Fault.PAUSE_BEFORE;
import static dev.lakestream.simulation.stores.Fault.RESEND;
import static dev.lakestream.simulation.stores.Fault.STALE;
import static dev.lakestream.simulation.stores.Fault.THROTTLE;

import dev.lakestream.simulation.stores.Fault;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Leans a run toward races that chance seldom brings about. It names actors that must take part,
 * and the calls at which some faults strike often. The seed still decides all else.
 */
@SuppressWarnings("ImmutableEnumChecker") // Each map is from Map.of.
enum Scenario {
  NONE("", Map.of()),
  REAL_TABLES(
      "producer job",
      Map.of(RESEND, "commit table", PAUSE_BEFORE, "commit table|(CREATE|PUT) /_delta_log")),
  RESENT_DECISIONS(
      "producer namespaces", Map.of(RESEND, "putIf (journals|namespaces)", STALE, "get journals")),
  QUICK_ECHOES("producer job haste", Map.of(ECHO, "append index", RESEND, "append index")),
  LATE_OPENINGS("checkpoints", Map.of(ECHO, "putIf staging", CRASH_AFTER, "delete staging")),
  ABORTS("checkpoints aborts", Map.of(CRASH_AFTER, "append index")),
  BROKEN_BATCHES(
      "batches job haste", Map.of(CRASH_BEFORE, "GET /manifest", PAUSE_BEFORE, "append index")),
  BROKEN_EPOCHS("epochs haste", Map.of(THROTTLE, "GET /manifest", CRASH_BEFORE, "GET /manifest")),
  DROPS("checkpoints producer drops", Map.of(PAUSE_BEFORE, "PUT (staged/|/_data)|get streams")),
  RIVAL_JOBS(
      "producer job",
      Map.of(
          PAUSE_BEFORE, "(higher|putIf|deleteRange) index|PUT /journal/", STALE, "higher index")),
  CRASHED_SWAPS("producer reader", Map.of(CRASH_AFTER, "(putIf|deleteRange) index|putIf journals")),
  SLOW_COMMITS(
      "checkpoints producer job retention",
      Map.of(CRASH_AFTER, "append index", PAUSE_AFTER, "append index")),
  LATE_COPIES(
      "checkpoints producer retention",
      Map.of(PAUSE_BEFORE, "append index", ECHO, "append index", RESEND, "append index")),
  MISLED_CLEANER(
      "checkpoints producer", Map.of(STALE, "scan (index|staging)", CRASH_BEFORE, "GET /manifest")),
  SLOW_FILES("producer job", Map.of(PAUSE_AFTER, "HEAD /_data")),
  SLOW_READERS("producer reader retention", Map.of(PAUSE_BEFORE, "GET wal")),
  MISLED_DRIVERS(
      "epochs job", Map.of(STALE, "get writers", PAUSE_BEFORE, "putIf writers|PUT /manifest")),
  SKIPPED_VERSIONS("versions haste", Map.of(CRASH_BEFORE, "GET /manifest|append index")),
  RIVAL_MERGES("producer job merges", Map.of(PAUSE_AFTER, "putIf index")),
  MISLED_MERGES("producer job merges", Map.of(PAUSE_AFTER, "PUT /_data", STALE, "higher index"));

  private static final int SEEDS_PER_CYCLE = 100;
  private static final int SEEDS_PER_SCENARIO = 3;

  private final String traits;
  private final Map<Fault, String> aims;

  Scenario(String traits, Map<Fault, String> aims) {
    this.traits = traits;
    this.aims = aims;
  }

  /** Iceberg and Delta make a run many times as costly, so they get one seed in a hundred. */
  static Scenario of(long seed) {
    int place = Math.floorMod(seed, SEEDS_PER_CYCLE);
    int leaning = 2 + (place - 1) / SEEDS_PER_SCENARIO;
    return place == 0 ? REAL_TABLES : leaning < values().length ? values()[leaning] : NONE;
  }

  LongStream seeds() {
    return LongStream.iterate(1, seed -> seed + 1).filter(seed -> of(seed) == this);
  }

  boolean has(String trait) {
    return List.of(traits.split(" ", -1)).contains(trait);
  }

  /** For each fault, a pattern for the kinds of call. */
  Map<Fault, String> aims() {
    return aims;
  }
}
