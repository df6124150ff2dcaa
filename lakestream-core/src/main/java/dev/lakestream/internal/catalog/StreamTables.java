package dev.lakestream.internal.catalog;

/** The tables that come and go with a stream. Each method is safe to repeat. */
public interface StreamTables {
  /** Fails if a table that is not ours holds a name that the stream's tables need. */
  void checkAvailable(StreamDescriptor stream);

  /** Gives it the tables that its options ask for, with its current columns, and no others. */
  void update(StreamDescriptor stream);

  /** Takes the tables out of their catalog, and deletes no file. */
  void drop(StreamDescriptor stream);
}
