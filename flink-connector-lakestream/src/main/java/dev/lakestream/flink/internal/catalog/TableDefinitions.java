package dev.lakestream.flink.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.table.FlinkTypes;
import dev.lakestream.flink.internal.table.StoredOptions;
import dev.lakestream.flink.internal.table.source.ReadableMetadata;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamSettings;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column.MetadataColumn;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;

/**
 * Turns a Flink table into a stream's definition, and back. The stream's schema holds the physical
 * columns, unless a Flink format encodes them. What only Flink understands goes into the stream's
 * attributes, which other engines ignore and need not write.
 */
final class TableDefinitions {
  private static final String ENGINE = "flink.";
  static final String VERSION = ENGINE + "v1.";
  static final String OPTION = VERSION + "option.";

  private static final String PRIMARY_KEY = StreamOptions.PRIMARY_KEY.key();
  private static final String FORMAT_METADATA = "value.";
  private static final List<Column> RAW_COLUMNS =
      List.of(Column.of("value", ColumnType.BYTES, true));

  private TableDefinitions() {}

  /** {@code formats} is where the table's formats are looked for. */
  static StreamSpec toSpec(StreamId id, ResolvedCatalogTable table, ClassLoader formats) {
    OptionRules.check(id, table.getOptions());
    StoredOptions options = StoredOptions.of(id, table, formats);
    ResolvedSchema schema = table.getResolvedSchema();
    if (schema.getColumns().stream().noneMatch(column -> column.isPhysical())
        && !StreamOptions.giveColumns(options.stream())) {
      throw INVALID.error(
          "Table %s needs a column that is neither computed nor metadata. Add one, or give a 'schema' or 'subject' that is not blank.",
          id);
    }
    checkMetadata(schema, options.formatted());

    Map<String, String> attributes = SchemaAttributes.write(schema, options.formatted());
    options.flink().forEach((key, value) -> attributes.put(OPTION + key, value));
    String comment = table.getComment();
    return new StreamSpec(
        options.formatted() ? RAW_COLUMNS : physicalColumns(schema),
        withPrimaryKey(id, options, SchemaAttributes.primaryKey(schema)),
        comment == null || comment.isEmpty() ? null : comment,
        attributes);
  }

  static CatalogTable toTable(StreamDescriptor stream) {
    for (String key : stream.attributes().keySet()) {
      if (key.startsWith(ENGINE) && !key.startsWith(VERSION)) {
        throw INVALID.error(
            "Stream %s was defined by a newer Flink connector (attribute '%s'). Upgrade this one.",
            stream.id(), key);
      }
    }
    return CatalogTable.newBuilder()
        .schema(SchemaAttributes.read(stream))
        .comment(stream.comment())
        .options(tableOptions(stream.settings()))
        .build();
  }

  /** The options as the table's WITH clause has them. */
  static Map<String, String> tableOptions(StreamSettings settings) {
    Map<String, String> options = new HashMap<>(settings.options());
    options.remove(PRIMARY_KEY);
    if (SchemaAttributes.isFormatted(settings.attributes())) {
      options.remove(StreamOptions.FORMAT.key());
    }
    settings
        .attributes()
        .forEach(
            (key, value) -> {
              if (key.startsWith(OPTION)) {
                options.put(key.substring(OPTION.length()), value);
              }
            });
    return options;
  }

  private static List<Column> physicalColumns(ResolvedSchema schema) {
    return schema.getColumns().stream()
        .filter(column -> column.isPhysical())
        .map(
            column ->
                FlinkTypes.toColumn(
                    column.getName(),
                    column.getDataType().getLogicalType(),
                    column.getComment().orElse(null)))
        .toList();
  }

  private static Map<String, String> withPrimaryKey(
      StreamId id, StoredOptions stored, List<String> key) {
    Map<String, String> options = new HashMap<>(stored.stream());
    if (stored.formatted() && options.containsKey(PRIMARY_KEY)) {
      throw INVALID.error(
          "Cannot set option 'primary-key' of %s, whose columns only Flink's format knows. Declare a PRIMARY KEY.",
          id);
    }
    if (key.isEmpty() || stored.formatted()) {
      return options;
    }
    options.putIfAbsent(PRIMARY_KEY, String.join(";", key));
    if (!StreamOptions.PRIMARY_KEY.get(options).equals(key)) {
      throw INVALID.error(
          "Cannot give %s the PRIMARY KEY %s: its option 'primary-key' would name %s. Leave that option out, and use key columns with no comma or semicolon in their names.",
          id, key, StreamOptions.PRIMARY_KEY.get(options));
    }
    return options;
  }

  /** Refuses a key that no stream has. A format's own keys are checked when a query uses it. */
  private static void checkMetadata(ResolvedSchema schema, boolean formatted) {
    for (var column : schema.getColumns()) {
      if (column instanceof MetadataColumn metadata) {
        String key = metadata.getMetadataKey().orElse(column.getName());
        if (!formatted || !key.startsWith(FORMAT_METADATA)) {
          ReadableMetadata.of(key);
        }
      }
    }
  }
}
