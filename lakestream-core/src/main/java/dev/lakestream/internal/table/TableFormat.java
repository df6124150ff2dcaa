package dev.lakestream.internal.table;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;

/** A kind of table, such as Iceberg. Each method is safe to repeat. */
public interface TableFormat {
  StreamOptions.TableKind kind();

  /** Fails if a table that is not ours holds a name that the stream's tables need. */
  void checkAvailable(StreamDescriptor stream);

  /** The table, given the stream's current columns. One that is missing is made, empty. */
  LakeTable openOrCreate(StreamDescriptor stream, TableRole role);

  /** Takes away both tables, if there are any, and deletes no data file. */
  void drop(StreamDescriptor stream);

  default boolean isEnabled(StreamDescriptor stream) {
    return stream.option(StreamOptions.TABLE_FORMATS).contains(kind());
  }
}
