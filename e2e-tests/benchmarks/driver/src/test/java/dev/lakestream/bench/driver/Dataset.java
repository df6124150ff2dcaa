package dev.lakestream.bench.driver;

import dev.lakestream.bench.Calls;
import dev.lakestream.bench.Digest;
import dev.lakestream.bench.Target;
import java.io.IOException;
import org.apache.iceberg.Table;

/** A stream or a topic, with its Iceberg table. Closing it deletes both. */
abstract class Dataset implements AutoCloseable {
  final Engines engines;
  boolean isMaterialized;

  Dataset(Engines engines) {
    this.engines = engines;
  }

  /** How the engines reach it. */
  abstract Target target();

  /** Appends with the plain client, each record to the next partition. */
  abstract void load(Events events) throws Exception;

  /** Reads all that is committed, with the plain client. */
  abstract Digest readBack();

  /** Does what {@link #materialize} needs, but is no part of its cost. */
  abstract void prepareTable() throws Exception;

  /** In place of {@link #prepareTable}, for a table that is only a copy: of all, or by key. */
  abstract void prepareCopy(boolean upserts) throws Exception;

  abstract Table table();

  /** The size of the WAL objects or log segments. */
  abstract long logBytes() throws IOException;

  /** The size of all other files. */
  abstract long tableBytes() throws IOException;

  void materialize() throws Exception {
    isMaterialized = true;
    engines.flink().as(Calls.Flink.class).materialize(target());
  }
}
