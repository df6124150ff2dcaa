package dev.lakestream.bench.driver;

import java.util.Map;

/** Lakestream or Kafka. It keeps the data that was last loaded, for the next case that wants it. */
abstract class Stack implements AutoCloseable {
  static final int PARTITIONS = 8;

  final Engines engines;
  private Dataset kept;
  private Events keptEvents;

  Stack(Engines engines) {
    this.engines = engines;
  }

  /** A new, empty stream or topic. */
  abstract Dataset create(int partitions) throws Exception;

  /** Whether materializing changes where the records are read from. */
  abstract boolean compacts();

  /** Running totals: {@link Cost#SERVERS}, and the requests of each kind if they are counted. */
  abstract Map<String, Double> counters();

  /** The events as they were appended. */
  Dataset inLog(Events events) throws Exception {
    if (!events.equals(keptEvents) || (compacts() && kept.isMaterialized)) {
      discard();
      kept = create(PARTITIONS);
      kept.load(events);
      keptEvents = events;
    }
    return kept;
  }

  /** The events, with a table that holds them all. */
  Dataset materialized(Events events) throws Exception {
    if (!events.equals(keptEvents) || !kept.isMaterialized) {
      Dataset data = inLog(events);
      data.prepareTable();
      data.materialize();
      TableContents.checkCount(data.table(), events);
    }
    return kept;
  }

  private void discard() throws Exception {
    Dataset old = kept;
    kept = null;
    keptEvents = null;
    if (old != null) {
      old.close();
    }
  }

  @Override
  public void close() throws Exception {
    discard();
  }
}
