package dev.lakestream.e2e.faults;

import static dev.lakestream.e2e.faults.Kind.Part.FLINK;
import static dev.lakestream.e2e.faults.Kind.Part.OXIA;
import static dev.lakestream.e2e.faults.Kind.Part.S3;
import static dev.lakestream.e2e.faults.Kind.Part.SPARK;

import java.util.Collections;
import java.util.Locale;
import java.util.Set;

/** The kinds of fault. The quicker one is over, the more often it is drawn. */
@SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
enum Kind {
  KILL_TASKMANAGER(6, FLINK),
  PAUSE_TASKMANAGER(7, FLINK),
  ZOMBIE_TASKMANAGER(5, FLINK),
  KILL_JOBMANAGER(2, FLINK),
  PAUSE_JOBMANAGER(3, FLINK),
  RESCALE(6, FLINK),
  SECOND_MATERIALIZER(2, FLINK),
  FULL_WAREHOUSE_DISK(3, FLINK),
  FULL_CHECKPOINT_DISK(2, FLINK, SPARK),
  KILL_SPARK(3, SPARK),
  PAUSE_SPARK(8, SPARK),
  ZOMBIE_SPARK(2, SPARK),
  KILL_OXIA(7, OXIA),
  PAUSE_OXIA(7, OXIA),
  CUT_OXIA(7, OXIA),
  LOSE_OXIA_REPLIES(8, OXIA),
  KILL_S3(2, S3),
  PAUSE_S3(7, S3),
  CUT_S3(7, S3),
  LOSE_S3_REPLIES(6, S3);

  /** What a fault takes hold of. */
  enum Part {
    FLINK,
    SPARK,
    OXIA,
    S3
  }

  final int weight;
  private final Set<Part> parts;

  Kind(int weight, Part... parts) {
    this.weight = weight;
    this.parts = Set.of(parts);
  }

  boolean canOverlap(Kind other) {
    return Collections.disjoint(parts, other.parts);
  }

  boolean needsOxiaProcess() {
    return this == KILL_OXIA || this == PAUSE_OXIA;
  }

  /** Whether it can hold that stream up, which then counts in its time to recover. */
  boolean hinders(Feed feed) {
    if (this == FULL_WAREHOUSE_DISK) {
      return feed == Feed.LOCAL;
    }
    if (parts.contains(OXIA) || parts.contains(S3)) {
      return feed != Feed.LOCAL;
    }
    return parts.contains(feed == Feed.SPARK ? SPARK : FLINK);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
