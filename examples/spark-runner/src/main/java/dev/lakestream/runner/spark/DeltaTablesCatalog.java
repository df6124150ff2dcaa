package dev.lakestream.runner.spark;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.store.cloud.Cloud;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Gives the streams' Delta tables their names: {@code delta.shop.orders}. It only finds the folder,
 * which Delta's own connector then reads. Delta's spelling {@code delta.`path`} still works.
 */
public final class DeltaTablesCatalog implements TableCatalog {
  private String name = "";
  private Map<String, String> options = Map.of();

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    this.options = options.asCaseSensitiveMap();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Identifier[] listTables(String[] namespace) {
    return locations(namespace).keySet().stream()
        .map(table -> Identifier.of(namespace, table))
        .toArray(Identifier[]::new);
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    return connector().loadTable(byPath(table));
  }

  @Override
  public Table loadTable(Identifier table, String version) throws NoSuchTableException {
    return connector().loadTable(byPath(table), version);
  }

  @Override
  public Table loadTable(Identifier table, long timestamp) throws NoSuchTableException {
    return connector().loadTable(byPath(table), timestamp);
  }

  private static TableCatalog connector() {
    return (TableCatalog) SparkSession.active().sessionState().catalogManager().v2SessionCatalog();
  }

  private Identifier byPath(Identifier table) throws NoSuchTableException {
    String path =
        table.namespace().length == 0
            ? table.name()
            : locations(table.namespace()).get(table.name());
    if (path == null) {
      throw new NoSuchTableException(table);
    } else if (path.startsWith("s3") || Cloud.of(path).isPresent()) {
      throw INVALID.error(
          "Cannot read the Delta table %s here: Delta's connector needs Hadoop's file system for that store. Use a Spark that has hadoop-aws, hadoop-azure or the Cloud Storage connector.",
          path);
    }
    return Identifier.of(new String[] {"delta"}, path);
  }

  /** The address of each Delta table in a namespace, by its name. */
  private Map<String, String> locations(String[] namespace) {
    Map<String, String> locations = new LinkedHashMap<>();
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(options))) {
      for (StreamDescriptor stream : warehouse.streams().list(String.join(".", namespace))) {
        if (stream.option(StreamOptions.TABLE_FORMATS).contains(StreamOptions.TableKind.DELTA)) {
          for (TableRole role : TableRole.values()) {
            locations.put(
                role.tableName(stream.id()),
                warehouse.storage().objects().uri(role.folder(stream)));
          }
        }
      }
    }
    return locations;
  }

  @Override
  public Table createTable(Identifier table, TableInfo info) {
    throw readOnly(table);
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) {
    throw readOnly(table);
  }

  @Override
  public boolean dropTable(Identifier table) {
    throw readOnly(table);
  }

  @Override
  public void renameTable(Identifier table, Identifier newName) {
    throw readOnly(table);
  }

  private LakestreamException readOnly(Identifier table) {
    return INVALID.error(
        "Cannot change %s.%s: these tables follow their streams. Change the stream in catalog lake.",
        name, table);
  }
}
