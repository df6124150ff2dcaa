package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.table.Tables;
import dev.lakestream.internal.verify.TableRepair;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Undoes what outsiders have done to a stream's tables. */
final class RebuildTable {
  private record Rebuilt(String format, String table, long position) {}

  static final Procedure PROCEDURE =
      new Procedure(
          "rebuild_table",
          "Makes each of a stream's tables hold the stream's files and no others, in one commit. It copies no data.",
          List.of(),
          new Layout<Rebuilt>()
              .text("table_format", "`iceberg` or `delta`.", Rebuilt::format)
              .text("table_name", "The table, or that of its dead letters.", Rebuilt::table)
              .number(
                  "journal_position",
                  "The entry of the stream's journal that it has reached.",
                  Rebuilt::position),
          RebuildTable::run);

  private RebuildTable() {}

  private static List<Rebuilt> run(Call call) {
    StreamDescriptor stream = call.stream();
    Tables tables = call.warehouse().tables();
    if (tables.enabled(stream).isEmpty()) {
      throw INVALID.error(
          "Cannot call %s on stream %s: it has no table. Set its option 'table.formats', and the materialization job will fill one.",
          call.procedure(), stream.id());
    }
    TableRepair.rebuild(call.storage(), tables, stream);
    List<Rebuilt> rebuilt = new ArrayList<>();
    for (TableFormat format : tables.enabled(stream)) {
      for (TableRole role : TableRole.values()) {
        rebuilt.add(
            new Rebuilt(
                format.kind().name().toLowerCase(Locale.ROOT),
                stream.id().namespace() + "." + role.tableName(stream.id()),
                format.openOrCreate(stream, role).position()));
      }
    }
    return rebuilt;
  }
}
