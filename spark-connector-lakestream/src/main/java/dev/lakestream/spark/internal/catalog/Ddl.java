package dev.lakestream.spark.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamSettings;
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
import org.apache.spark.sql.connector.catalog.constraints.Constraint;
import org.apache.spark.sql.connector.catalog.constraints.PrimaryKey;

/** Turns what Spark's DDL statements ask for into the core's terms, and refuses the rest. */
public final class Ddl {
  private Ddl() {}

  public static StreamSpec toSpec(StreamId stream, TableInfo table) {
    if (table.partitions().length > 0) {
      throw INVALID.error(
          "Cannot create stream %s with PARTITIONED BY or CLUSTER BY: a record's key picks its partition. Set the properties 'partitions' and 'key.fields' instead.",
          stream);
    }
    Map<String, String> options = new HashMap<>(table.properties());
    checkClauses("stream " + stream, options);
    String provider = options.remove(TableCatalog.PROP_PROVIDER);
    if (provider != null && !provider.equalsIgnoreCase(StreamTable.PROVIDER)) {
      throw INVALID.error(
          "Cannot create stream %s USING %s. Leave USING out, or say format(\"lakestream\") in the DataFrame API; the property 'format' sets how records are encoded.",
          stream, provider);
    }
    // Spark adds the current user to every table. Streams have no owner.
    options.remove(TableCatalog.PROP_OWNER);
    String comment = options.remove(TableCatalog.PROP_COMMENT);
    Map<String, String> unprefixed = new HashMap<>();
    options.forEach((key, value) -> unprefixed.put(withoutOptionPrefix(key), value));
    List<Column> columns = Arrays.stream(table.columns()).map(Ddl::toColumn).toList();
    for (Constraint constraint : table.constraints()) {
      addPrimaryKey(stream, constraint, columns, unprefixed);
    }
    return new StreamSpec(columns, unprefixed, comment, Map.of());
  }

  private static void addPrimaryKey(
      StreamId stream, Constraint constraint, List<Column> columns, Map<String, String> options) {
    if (!(constraint instanceof PrimaryKey key)) {
      throw INVALID.error(
          "Cannot create stream %s with %s: PRIMARY KEY is the only constraint that streams have. Remove it.",
          stream, constraint.toDDL());
    }
    List<String> names =
        Arrays.stream(key.columns())
            .map(reference -> String.join(".", reference.fieldNames()))
            .map(
                name ->
                    columns.stream()
                        .map(Column::name)
                        .filter(name::equalsIgnoreCase)
                        .findAny()
                        .orElse(name))
            .toList();
    String property = StreamOptions.PRIMARY_KEY.key();
    if (options.containsKey(property) && !StreamOptions.PRIMARY_KEY.get(options).equals(names)) {
      throw INVALID.error(
          "Cannot create stream %s: its PRIMARY KEY and its property '%s' differ. Remove one.",
          stream, property);
    }
    options.put(property, String.join(";", names));
  }

  /** A stream's settings after an ALTER TABLE or a COMMENT ON. */
  public static StreamSettings apply(
      StreamId stream, StreamSettings before, TableChange... changes) {
    Map<String, String> after = new HashMap<>(before.options());
    after.put(TableCatalog.PROP_COMMENT, before.comment());
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetProperty set) {
        after.put(set.property(), set.value());
      } else if (change instanceof TableChange.RemoveProperty unset) {
        if (!unset.property().equals(TableCatalog.PROP_COMMENT)) {
          StreamOptions.checkKeys(
              List.of(unset.property()), StreamOptions.KEYS, "stream " + stream);
        }
        after.remove(unset.property());
      } else if (!(change instanceof TableChange.ColumnChange)) {
        throw INVALID.error(
            "Cannot apply %s to stream %s: only its columns, properties and comment can change. Create another stream.",
            change.getClass().getSimpleName(), stream);
      }
    }
    checkClauses("stream " + stream, after);
    // COMMENT ON ... IS NULL arrives as empty text.
    String comment = after.remove(TableCatalog.PROP_COMMENT);
    return new StreamSettings(
        after, comment == null || comment.isEmpty() ? null : comment, before.attributes());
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
