package dev.lakestream.internal.verify;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.table.Tables;

/** Fills a stream's tables from its index, even those that can no longer be read. */
public final class TableRepair {
  private TableRepair() {}

  /** Returns how many tables it had to drop first, and so lost the history of. */
  public static int rebuild(Storage storage, Tables tables, StreamDescriptor stream) {
    int dropped = 0;
    for (TableFormat format : tables.enabled(stream)) {
      for (TableRole role : TableRole.values()) {
        Looks looks = new Looks(storage);
        looks.run(
            () ->
                Reading.of(storage, () -> format.inspect(stream, role))
                    .toFindings(
                        Fault.UNREADABLE_TABLE,
                        Place.of(stream.id()),
                        Repair.rebuildTable(stream.id())));
        if (looks.settle()) {
          format.dropDamaged(stream, role);
          dropped++;
        }
      }
    }
    tables.rebuild(stream);
    return dropped;
  }
}
