package dev.lakestream.spark.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.internal.operate.Procedure;
import dev.lakestream.internal.operate.Procedures;
import dev.lakestream.internal.operate.SystemTableRef;
import dev.lakestream.internal.operate.SystemTables;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;

/** What the catalog needs to serve system tables and procedures. */
public final class Operations {
  private Operations() {}

  /** The table with a name such as {@code shop.orders$partitions}, if that stream exists. */
  public static Optional<Table> findSystemTable(WarehouseConfig config, Identifier table) {
    return find(config, table).map(found -> new SparkSystemTable(config, found));
  }

  /** Fails for a system table. Call it before altering, renaming or dropping a table. */
  public static void refuseSystemTable(WarehouseConfig config, Identifier table) {
    Optional<SystemTableRef> found = find(config, table);
    if (found.isPresent()) {
      throw found.get().readOnly();
    }
  }

  public static UnboundProcedure loadProcedure(WarehouseConfig config, Identifier procedure) {
    return Procedures.find(String.join(".", procedure.namespace()), procedure.name())
        .map(found -> new SparkProcedure.Unbound(new SparkProcedure(config, found)))
        .orElseThrow(
            () ->
                NOT_FOUND.error(
                    "There is no procedure %s. Those in the namespace %s are: %s.",
                    procedure,
                    Procedures.NAMESPACE,
                    String.join(", ", Procedures.ALL.stream().map(Procedure::name).toList())));
  }

  public static Identifier[] listProcedures(String[] namespace) {
    return Procedures.list(String.join(".", namespace)).stream()
        .map(procedure -> Identifier.of(namespace, procedure.name()))
        .toArray(Identifier[]::new);
  }

  private static Optional<SystemTableRef> find(WarehouseConfig config, Identifier table) {
    if (table.namespace().length != 1 || !SystemTables.mayName(table.name())) {
      return Optional.empty();
    }
    try (Warehouse warehouse = Warehouse.openLingering(config)) {
      return SystemTables.find(warehouse.streams(), table.namespace()[0], table.name());
    }
  }
}
