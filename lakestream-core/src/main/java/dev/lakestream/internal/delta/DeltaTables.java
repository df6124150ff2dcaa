package dev.lakestream.internal.delta;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.internal.table.TableContents;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import java.util.Optional;

/** Creates, finds and drops the Delta tables of streams. Each is a log in the files' folder. */
public final class DeltaTables implements TableFormat {
  private final Storage storage;

  public DeltaTables(Storage storage) {
    this.storage = storage;
  }

  @Override
  public StreamOptions.TableKind kind() {
    return StreamOptions.TableKind.DELTA;
  }

  /** A Delta table has no name but its folder, which belongs to one incarnation of one stream. */
  @Override
  public void checkAvailable(StreamDescriptor stream) {}

  @Override
  public LakeTable openOrCreate(StreamDescriptor stream, TableRole role) {
    DeltaSchema schema = new DeltaSchema(stream, role);
    return storage.retrying(
        () -> {
          DeltaLog log = new DeltaLog(storage.objects(), role.folder(stream));
          return log.attempt(
              "set up",
              () -> {
                DeltaTable table = new DeltaTable(storage, log, schema);
                if (!table.exists()) {
                  // A job that has not heard of a drop must not bring the table back.
                  Fences.check(storage, stream.log(0));
                }
                table.installSchema();
                return table;
              });
        });
  }

  @Override
  public Optional<TableContents> inspect(StreamDescriptor stream, TableRole role) {
    return DeltaContents.find(storage, role.folder(stream));
  }

  @Override
  public void dropDamaged(StreamDescriptor stream, TableRole role) {
    new DeltaLog(storage.objects(), role.folder(stream)).deleteAll();
  }

  @Override
  public void drop(StreamDescriptor stream) {
    for (TableRole role : TableRole.values()) {
      new DeltaLog(storage.objects(), role.folder(stream)).deleteAll();
    }
  }
}
