package dev.lakestream.simulation.tables;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.table.Tables;
import dev.lakestream.simulation.stores.Link;
import java.util.Set;

/** Where the tables of one run live. */
public interface TableStore {
  Tables open(Storage storage, Link link);

  /** The data files of the table's older snapshots, if it can tell without a write. */
  default Set<String> retainedFiles(
      StreamDescriptor stream, StreamOptions.TableKind kind, TableRole role) {
    return Set.of();
  }
}
