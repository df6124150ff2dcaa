package dev.lakestream.flink.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.flink.internal.table.TableOptions;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamSettings;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.schema.ColumnEdits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableChange;

/**
 * What ALTER TABLE makes of a stream's settings. Nothing may change that stored records depend on.
 *
 * @param table the table as it is to be
 * @param formats where its formats are looked for
 */
record TableAlteration(StreamDescriptor stream, ResolvedCatalogTable table, ClassLoader formats) {

  /** The columns of a table with a Flink format are only Flink's, and stay as they are. */
  ColumnEdits apply(ColumnEdits columns, List<TableChange> changes) {
    if (SchemaAttributes.isFormatted(stream.attributes())) {
      checkSameColumns();
      return columns;
    }
    return new ColumnChanges(table.getResolvedSchema(), changes).apply(columns);
  }

  /** Makes only these changes, so that what another session has set meanwhile is kept. */
  StreamSettings apply(StreamSettings current, List<TableChange> changes) {
    Map<String, String> options = TableDefinitions.tableOptions(current);
    boolean changesSchema = false;
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetOption set) {
        options.put(set.getKey(), set.getValue());
      } else if (change instanceof TableChange.ResetOption reset) {
        checkResettable(reset.getKey(), options);
        options.remove(reset.getKey());
      } else {
        changesSchema = true;
      }
    }
    StreamSpec spec = check(current, options);
    String replaced = changesSchema ? TableDefinitions.VERSION : TableDefinitions.OPTION;
    return new StreamSettings(spec.options(), current.comment(), merge(current, spec, replaced));
  }

  /** Takes the whole definition, the comment included. */
  StreamSettings replace(StreamSettings current) {
    checkSameColumns();
    StreamSpec spec = check(current, table.getOptions());
    return new StreamSettings(
        spec.options(), spec.comment(), merge(current, spec, TableDefinitions.VERSION));
  }

  private StreamSpec check(StreamSettings current, Map<String, String> options) {
    ResolvedSchema schema = table.getResolvedSchema();
    List<String> key = SchemaAttributes.primaryKey(stream);
    if (!SchemaAttributes.primaryKey(schema).equals(key)) {
      throw fixed("the PRIMARY KEY");
    }
    Map<String, String> before = TableDefinitions.tableOptions(current);
    for (ConfigOption<?> option : TableOptions.FORMATS) {
      if (!Objects.equals(before.get(option.key()), options.get(option.key()))) {
        throw fixed("option '" + option.key() + "'");
      }
    }
    StreamSpec spec = TableDefinitions.toSpec(stream.id(), table.copy(options), formats);
    if (SchemaAttributes.isFormatted(spec.attributes())
        != SchemaAttributes.isFormatted(stream.attributes())) {
      throw INVALID.error(
          "Cannot alter %s so: whether a table has options of its format decided at creation whether its stream is raw. Give them in a statement, as the hint /*+ OPTIONS(...) */.",
          stream.id());
    }
    // The stream checks this itself only for a key that it knows of.
    if (!key.isEmpty() && StreamOptions.PARTITIONS.get(options) > stream.partitionCount()) {
      throw INVALID.error(
          "Cannot add partitions to %s: it has a primary key, and keys would move away from their earlier records. Copy it to a table with more partitions.",
          stream.id());
    }
    return spec;
  }

  private void checkSameColumns() {
    if (!SchemaAttributes.physicalColumns(table.getResolvedSchema())
        .equals(SchemaAttributes.physicalColumns(stream))) {
      throw fixed("the physical columns");
    }
  }

  private void checkResettable(String key, Map<String, String> options) {
    if (key.equals(StreamOptions.PARTITIONS.key()) || key.equals(StreamOptions.PRIMARY_KEY.key())) {
      throw INVALID.error(
          "Cannot reset option '%s' of %s: its records depend on it.", key, stream.id());
    }
    boolean known =
        options.containsKey(key)
            || StreamOptions.KEYS.contains(key)
            || TableOptions.FLINK.stream().anyMatch(option -> option.key().equals(key));
    if (!known) {
      throw INVALID.error(
          "Cannot reset option '%s' of %s: it has no such option. SHOW CREATE TABLE lists those that are set.",
          key, stream.id());
    }
  }

  /** The current attributes, but for those with the prefix, which come from the spec. */
  private static Map<String, String> merge(StreamSettings current, StreamSpec spec, String prefix) {
    Map<String, String> attributes = new HashMap<>(current.attributes());
    attributes.keySet().removeIf(key -> key.startsWith(prefix));
    spec.attributes()
        .forEach(
            (key, value) -> {
              if (key.startsWith(prefix)) {
                attributes.put(key, value);
              }
            });
    return attributes;
  }

  private LakestreamException fixed(String what) {
    return INVALID.error(
        "Cannot change %s of %s: its stored records depend on that. Create another table, or a temporary table over this stream.",
        what, stream.id());
  }
}
