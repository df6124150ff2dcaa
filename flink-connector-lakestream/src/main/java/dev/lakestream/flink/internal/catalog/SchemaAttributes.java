package dev.lakestream.flink.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.lakestream.flink.internal.table.FlinkTypes;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.Column.ComputedColumn;
import org.apache.flink.table.catalog.Column.MetadataColumn;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.expressions.DefaultSqlFactory;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.SqlCallExpression;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** The parts of a Flink schema that a stream's own has no place for, as the stream's attributes. */
final class SchemaAttributes {
  private static final String WATERMARK_COLUMN = TableDefinitions.VERSION + "watermark.column";
  private static final String WATERMARK_EXPRESSION =
      TableDefinitions.VERSION + "watermark.expression";
  private static final String KEY_NAME = TableDefinitions.VERSION + "primary-key.name";

  // Each of these is a list, numbered from 0. A computed or metadata column records its place in
  // the table. The other two lists are kept only for a table whose columns the stream lacks.
  private static final String EXTRA_COLUMN = TableDefinitions.VERSION + "column.";
  private static final String PHYSICAL_COLUMN = TableDefinitions.VERSION + "physical-column.";
  private static final String KEY_COLUMN = TableDefinitions.VERSION + "primary-key.column.";

  private static final String NAME = ".name";
  private static final String POSITION = ".position";
  private static final String COMMENT = ".comment";
  private static final String EXPRESSION = ".expression";
  private static final String TYPE = ".type";
  private static final String METADATA_KEY = ".metadata-key";
  private static final String VIRTUAL = ".virtual";

  /** A physical column, in a form that can be compared. */
  record Physical(String name, String type, @Nullable String comment) {}

  private SchemaAttributes() {}

  /** {@code formatted} says that the stream is raw, and so holds no column and no key. */
  static Map<String, String> write(ResolvedSchema schema, boolean formatted) {
    Map<String, String> attributes = new HashMap<>();
    int physical = 0;
    for (int position = 0; position < schema.getColumnCount(); position++) {
      Column column = schema.getColumns().get(position);
      if (!column.isPhysical()) {
        String prefix = EXTRA_COLUMN + (position - physical);
        attributes.put(prefix + POSITION, Integer.toString(position));
        writeColumn(attributes, prefix, column);
        continue;
      }
      if (formatted) {
        writeColumn(attributes, PHYSICAL_COLUMN + physical, column);
      }
      physical++;
    }
    for (WatermarkSpec watermark : schema.getWatermarkSpecs()) {
      attributes.put(WATERMARK_COLUMN, watermark.getRowtimeAttribute());
      attributes.put(WATERMARK_EXPRESSION, sql(watermark.getWatermarkExpression()));
    }
    schema.getPrimaryKey().ifPresent(key -> attributes.put(KEY_NAME, key.getName()));
    List<String> key = primaryKey(schema);
    for (int i = 0; formatted && i < key.size(); i++) {
      attributes.put(KEY_COLUMN + i + NAME, key.get(i));
    }
    return attributes;
  }

  static Schema read(StreamDescriptor stream) {
    Map<String, String> attributes = stream.attributes();
    List<Schema.UnresolvedColumn> columns = new ArrayList<>();
    if (isFormatted(stream.attributes())) {
      for (Physical column : physicalColumns(stream)) {
        columns.add(
            new Schema.UnresolvedPhysicalColumn(
                column.name(), DataTypes.of(column.type()), column.comment()));
      }
    } else {
      for (var column : stream.schema().columns()) {
        columns.add(
            new Schema.UnresolvedPhysicalColumn(
                column.name(), FlinkTypes.toDataType(column), column.comment()));
      }
    }
    for (String prefix : items(attributes, EXTRA_COLUMN)) {
      int position = Integer.parseInt(attributes.get(prefix + POSITION));
      columns.add(Math.min(position, columns.size()), readExtra(attributes, prefix));
    }
    Schema.Builder schema = Schema.newBuilder().fromColumns(columns);
    if (attributes.containsKey(WATERMARK_COLUMN)) {
      schema.watermark(attributes.get(WATERMARK_COLUMN), attributes.get(WATERMARK_EXPRESSION));
    }
    List<String> key = primaryKey(stream);
    if (attributes.containsKey(KEY_NAME)) {
      schema.primaryKeyNamed(attributes.get(KEY_NAME), key);
    } else if (!key.isEmpty()) {
      schema.primaryKey(key);
    }
    return schema.build();
  }

  /** Whether the stream holds the bytes of Flink's formats, whose columns only Flink knows. */
  static boolean isFormatted(Map<String, String> attributes) {
    return attributes.containsKey(PHYSICAL_COLUMN + 0 + NAME);
  }

  static List<String> primaryKey(ResolvedSchema schema) {
    return schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
  }

  static List<String> primaryKey(StreamDescriptor stream) {
    return isFormatted(stream.attributes())
        ? items(stream.attributes(), KEY_COLUMN).stream()
            .map(prefix -> requireNonNull(stream.attributes().get(prefix + NAME)))
            .toList()
        : stream.option(StreamOptions.PRIMARY_KEY);
  }

  static List<Physical> physicalColumns(ResolvedSchema schema) {
    return schema.getColumns().stream()
        .filter(Column::isPhysical)
        .map(c -> new Physical(c.getName(), sql(c.getDataType()), c.getComment().orElse(null)))
        .toList();
  }

  static List<Physical> physicalColumns(StreamDescriptor stream) {
    if (!isFormatted(stream.attributes())) {
      return stream.schema().columns().stream()
          .map(c -> new Physical(c.name(), sql(FlinkTypes.toDataType(c)), c.comment()))
          .toList();
    }
    Map<String, String> attributes = stream.attributes();
    return items(attributes, PHYSICAL_COLUMN).stream()
        .map(
            prefix ->
                new Physical(
                    requireNonNull(attributes.get(prefix + NAME)),
                    requireNonNull(attributes.get(prefix + TYPE)),
                    attributes.get(prefix + COMMENT)))
        .toList();
  }

  /** The prefix of each item of a numbered list. */
  private static List<String> items(Map<String, String> attributes, String list) {
    return IntStream.iterate(0, i -> attributes.containsKey(list + i + NAME), i -> i + 1)
        .mapToObj(i -> list + i)
        .toList();
  }

  private static void writeColumn(Map<String, String> attributes, String prefix, Column column) {
    attributes.put(prefix + NAME, column.getName());
    column.getComment().ifPresent(comment -> attributes.put(prefix + COMMENT, comment));
    if (column instanceof ComputedColumn computed) {
      attributes.put(prefix + EXPRESSION, sql(computed.getExpression()));
    } else {
      attributes.put(prefix + TYPE, sql(column.getDataType()));
    }
    if (column instanceof MetadataColumn metadata) {
      metadata.getMetadataKey().ifPresent(key -> attributes.put(prefix + METADATA_KEY, key));
      attributes.put(prefix + VIRTUAL, Boolean.toString(metadata.isVirtual()));
    }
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

  private static String sql(DataType type) {
    return type.getLogicalType().asSerializableString();
  }

  private static String sql(ResolvedExpression expression) {
    return expression.asSerializableString(DefaultSqlFactory.INSTANCE);
  }
}
