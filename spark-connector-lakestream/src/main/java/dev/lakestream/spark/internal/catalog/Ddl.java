package dev.lakestream.spark.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;

/** Turns what Spark's DDL statements ask for into the core's terms, and refuses the rest. */
public final class Ddl {
  private Ddl() {}

  public static StreamSpec toSpec(StreamId stream, TableInfo table) {
    if (table.partitions().length > 0) {
      throw INVALID.error(
          "Cannot create stream %s with PARTITIONED BY or CLUSTER BY: a record's key picks its partition. Set the properties 'partitions' and 'key.fields' instead.",
          stream);
    }
    if (table.constraints().length > 0) {
      throw INVALID.error(
          "Cannot create stream %s with %s: streams have no constraints. Remove it.",
          stream, table.constraints()[0].toDDL());
    }
    Map<String, String> options = new HashMap<>(table.properties());
    checkClauses("stream " + stream, options);
    String provider = options.remove(TableCatalog.PROP_PROVIDER);
    if (provider != null && !provider.equalsIgnoreCase(StreamTable.PROVIDER)) {
      throw INVALID.error(
          "Cannot create stream %s USING %s. Leave USING out; the property 'format' sets how records are encoded.",
          stream, provider);
    }
    // Spark adds the current user to every table. Streams have no owner.
    options.remove(TableCatalog.PROP_OWNER);
    String comment = options.remove(TableCatalog.PROP_COMMENT);
    Map<String, String> unprefixed = new HashMap<>();
    options.forEach((key, value) -> unprefixed.put(withoutOptionPrefix(key), value));
    List<Column> columns = Arrays.stream(table.columns()).map(Ddl::toColumn).toList();
    return new StreamSpec(columns, unprefixed, comment, Map.of());
  }

  /** The stream options that an ALTER TABLE sets. */
  public static Map<String, String> toOptions(StreamId stream, TableChange... changes) {
    Map<String, String> options = new HashMap<>();
    for (TableChange change : changes) {
      if (change instanceof TableChange.RemoveProperty unset) {
        throw INVALID.error(
            "Cannot unset property '%s' of stream %s. Set it to its default value instead.",
            unset.property(), stream);
      }
      if (!(change instanceof TableChange.SetProperty set)) {
        throw INVALID.error(
            "Cannot apply %s to stream %s: only SET TBLPROPERTIES can alter it. Create another stream.",
            change.getClass().getSimpleName(), stream);
      }
      if (set.property().equals(TableCatalog.PROP_COMMENT)) {
        throw INVALID.error(
            "Cannot change the comment of stream %s. Give it in CREATE TABLE.", stream);
      }
      options.put(set.property(), set.value());
    }
    checkClauses("stream " + stream, options);
    return options;
  }

  /** A namespace's properties after an ALTER NAMESPACE. */
  public static Map<String, String> apply(
      String namespace, Map<String, String> before, NamespaceChange... changes) {
    Map<String, String> after = new HashMap<>(before);
    for (NamespaceChange change : changes) {
      if (change instanceof NamespaceChange.SetProperty set) {
        after.put(set.property(), set.value());
      } else {
        after.remove(((NamespaceChange.RemoveProperty) change).property());
      }
    }
    checkClauses("namespace " + namespace, after);
    return after;
  }

  /** Refuses the clauses that Spark hands over as properties and that could have no effect. */
  public static void checkClauses(String owner, Map<String, String> properties) {
    if (properties.containsKey(TableCatalog.PROP_LOCATION)
        || properties.containsKey(TableCatalog.PROP_EXTERNAL)) {
      throw INVALID.error(
          "Cannot use LOCATION or EXTERNAL for %s: it lives in the catalog's warehouse. Remove the clause.",
          owner);
    }
    if (properties.containsKey(TableCatalog.PROP_COLLATION)) {
      throw INVALID.error(
          "Cannot use DEFAULT COLLATION for %s: other engines would not follow it. Use COLLATE in queries instead.",
          owner);
    }
  }

  // Spark passes each entry of OPTIONS twice, once with this prefix.
  private static String withoutOptionPrefix(String key) {
    return key.startsWith(TableCatalog.OPTION_PREFIX)
        ? key.substring(TableCatalog.OPTION_PREFIX.length())
        : key;
  }

  private static Column toColumn(org.apache.spark.sql.connector.catalog.Column column) {
    if (column.defaultValue() != null) {
      throw INVALID.error(
          "Cannot give column '%s' a DEFAULT: a field that a record lacks is null. Remove it, and use coalesce in queries.",
          column.name());
    }
    ColumnType type = SparkTypes.fromSpark(column.name(), column.dataType());
    return new Column(0, column.name(), type, column.nullable(), column.comment());
  }
}
