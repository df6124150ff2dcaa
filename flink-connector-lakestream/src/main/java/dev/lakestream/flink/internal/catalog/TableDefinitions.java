package dev.lakestream.flink.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.table.FlinkTypes;
import dev.lakestream.flink.internal.table.StoredOptions;
import dev.lakestream.flink.internal.table.source.ReadableMetadata;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.schema.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column.ComputedColumn;
import org.apache.flink.table.catalog.Column.MetadataColumn;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.expressions.DefaultSqlFactory;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.SqlCallExpression;

/**
 * Turns a Flink table into a stream's definition, and back. The stream's schema holds the physical
 * columns. What only Flink understands goes into the stream's attributes, which other engines
 * ignore and need not write.
 */
final class TableDefinitions {
  private static final String ENGINE = "flink.";
  private static final String VERSION = ENGINE + "v1.";
  private static final String OPTION = VERSION + "option.";
  private static final String WATERMARK_COLUMN = VERSION + "watermark.column";
  private static final String WATERMARK_EXPRESSION = VERSION + "watermark.expression";

  // Computed and metadata columns are numbered from 0, and each records its place in the table.
  private static final String EXTRA_COLUMN = VERSION + "column.";
  private static final String NAME = ".name";
  private static final String POSITION = ".position";
  private static final String COMMENT = ".comment";
  private static final String EXPRESSION = ".expression";
  private static final String TYPE = ".type";
  private static final String METADATA_KEY = ".metadata-key";
  private static final String VIRTUAL = ".virtual";

  private TableDefinitions() {}

  static StreamSpec toSpec(StreamId id, ResolvedCatalogTable table) {
    StoredOptions options =
        StoredOptions.of(id, table, Thread.currentThread().getContextClassLoader());
    Map<String, String> streamOptions = options.stream();
    Map<String, String> attributes = new HashMap<>();
    options.flink().forEach((key, value) -> attributes.put(OPTION + key, value));

    ResolvedSchema schema = table.getResolvedSchema();
    List<Column> physical = new ArrayList<>();
    for (int position = 0; position < schema.getColumnCount(); position++) {
      var column = schema.getColumns().get(position);
      if (column.isPhysical()) {
        physical.add(
            FlinkTypes.toColumn(
                column.getName(),
                column.getDataType().getLogicalType(),
                column.getComment().orElse(null)));
      } else {
        String prefix = EXTRA_COLUMN + (position - physical.size());
        attributes.put(prefix + POSITION, Integer.toString(position));
        describeExtra(column).forEach((key, value) -> attributes.put(prefix + key, value));
      }
    }
    for (WatermarkSpec watermark : schema.getWatermarkSpecs()) {
      attributes.put(WATERMARK_COLUMN, watermark.getRowtimeAttribute());
      attributes.put(WATERMARK_EXPRESSION, sql(watermark.getWatermarkExpression()));
    }
    String comment = table.getComment();
    return new StreamSpec(
        physical, streamOptions, comment == null || comment.isEmpty() ? null : comment, attributes);
  }

  static CatalogTable toTable(StreamDescriptor stream) {
    Map<String, String> attributes = stream.attributes();
    Map<String, String> options = new HashMap<>(stream.options());
    attributes.forEach(
        (key, value) -> {
          if (key.startsWith(OPTION)) {
            options.put(key.substring(OPTION.length()), value);
          } else if (key.startsWith(ENGINE) && !key.startsWith(VERSION)) {
            throw INVALID.error(
                "Stream %s was defined by a newer Flink connector (attribute '%s'). Upgrade this one.",
                stream.id(), key);
          }
        });

    List<Schema.UnresolvedColumn> columns = new ArrayList<>();
    for (Column column : stream.schema().columns()) {
      columns.add(
          new Schema.UnresolvedPhysicalColumn(
              column.name(), FlinkTypes.toDataType(column), column.comment()));
    }
    for (int extra = 0; attributes.containsKey(EXTRA_COLUMN + extra + NAME); extra++) {
      String prefix = EXTRA_COLUMN + extra;
      int position = Integer.parseInt(attributes.get(prefix + POSITION));
      columns.add(Math.min(position, columns.size()), readExtra(attributes, prefix));
    }
    Schema.Builder schema = Schema.newBuilder().fromColumns(columns);
    if (attributes.containsKey(WATERMARK_COLUMN)) {
      schema.watermark(attributes.get(WATERMARK_COLUMN), attributes.get(WATERMARK_EXPRESSION));
    }
    return CatalogTable.newBuilder()
        .schema(schema.build())
        .comment(stream.comment())
        .options(options)
        .build();
  }

  private static Map<String, String> describeExtra(org.apache.flink.table.catalog.Column column) {
    Map<String, String> parts = new HashMap<>();
    parts.put(NAME, column.getName());
    column.getComment().ifPresent(comment -> parts.put(COMMENT, comment));
    if (column instanceof MetadataColumn metadata) {
      // Refuses a key that no stream has.
      ReadableMetadata.of(metadata.getMetadataKey().orElse(column.getName()));
      metadata.getMetadataKey().ifPresent(key -> parts.put(METADATA_KEY, key));
      parts.put(TYPE, column.getDataType().getLogicalType().asSerializableString());
      parts.put(VIRTUAL, Boolean.toString(metadata.isVirtual()));
    } else {
      parts.put(EXPRESSION, sql(((ComputedColumn) column).getExpression()));
    }
    return parts;
  }

  private static Schema.UnresolvedColumn readExtra(Map<String, String> attributes, String prefix) {
    String name = attributes.get(prefix + NAME);
    String comment = attributes.get(prefix + COMMENT);
    String expression = attributes.get(prefix + EXPRESSION);
    if (expression != null) {
      return new Schema.UnresolvedComputedColumn(name, new SqlCallExpression(expression), comment);
    }
    return new Schema.UnresolvedMetadataColumn(
        name,
        DataTypes.of(attributes.get(prefix + TYPE)),
        attributes.get(prefix + METADATA_KEY),
        Boolean.parseBoolean(attributes.get(prefix + VIRTUAL)),
        comment);
  }

  private static String sql(ResolvedExpression expression) {
    return expression.asSerializableString(DefaultSqlFactory.INSTANCE);
  }
}
