package dev.lakestream.e2e.faults;

import dev.lakestream.api.StreamId;
import java.util.Locale;

/** The streams of a run. All but {@link #LOCAL} are on S3 and Oxia. */
enum Feed {
  /** Written by Flink, with keys. */
  KEYED,
  /** Written by the same job, without. */
  KEYLESS,
  /** Another Flink job's copy of {@link #KEYLESS}. */
  COPY,
  /** Written by a Spark streaming query, with keys. */
  SPARK,
  /** Written by Flink, with keys, to a warehouse on a small local disk. */
  LOCAL;

  StreamId id() {
    return StreamId.parse(toString());
  }

  boolean isKeyed() {
    return this != KEYLESS && this != COPY;
  }

  @Override
  public String toString() {
    return "default." + name().toLowerCase(Locale.ROOT);
  }
}
