package dev.lakestream.flink.internal.table;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.flink.internal.table.TableOptions.FORMAT;
import static dev.lakestream.flink.internal.table.TableOptions.KEY_FIELDS;
import static dev.lakestream.flink.internal.table.TableOptions.KEY_FIELDS_PREFIX;
import static dev.lakestream.flink.internal.table.TableOptions.KEY_FORMAT;
import static dev.lakestream.flink.internal.table.TableOptions.VALUE_FIELDS_INCLUDE;
import static dev.lakestream.flink.internal.table.TableOptions.VALUE_FORMAT;

import dev.lakestream.flink.internal.table.TableBinding.Formatted;
import dev.lakestream.flink.internal.table.TableBinding.Part;
import dev.lakestream.flink.internal.table.TableOptions.ValueFields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.format.Format;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The Flink formats that a table names, and the columns that each of them holds. */
final class TableFormats {
  private static final Set<String> REGISTRY_FORMATS =
      Set.of("avro-confluent", "debezium-avro-confluent");

  private final FactoryUtil.TableFactoryHelper helper;
  private final ReadableConfig options;
  private final ResolvedSchema schema;
  private final boolean reading;
  private final ConfigOption<String> valueOption;

  TableFormats(FactoryUtil.TableFactoryHelper helper, ResolvedSchema schema, boolean reading) {
    this.helper = helper;
    this.options = helper.getOptions();
    this.schema = schema;
    this.reading = reading;
    this.valueOption = isSet(VALUE_FORMAT) ? VALUE_FORMAT : FORMAT;
    if (isSet(VALUE_FORMAT) && isSet(FORMAT)) {
      throw INVALID.error("Options 'format' and 'value.format' mean the same. Set only one.");
    }
    if (!hasKey()
        && (isSet(KEY_FIELDS_PREFIX)
            || (isSet(KEY_FIELDS) && options.get(VALUE_FIELDS_INCLUDE) != ValueFields.ALL))) {
      throw INVALID.error(
          "Option '%s' has no effect without a key format. Set 'key.format', or remove it.",
          (isSet(KEY_FIELDS_PREFIX) ? KEY_FIELDS_PREFIX : VALUE_FIELDS_INCLUDE).key());
    }
    if (hasKey() && valueName() == null) {
      throw INVALID.error("Option 'key.format' needs a format for the value. Set 'value.format'.");
    }
  }

  /** The options, with the schema registry subjects that the Kafka connector would write to. */
  static Map<String, String> withSubjects(Map<String, String> given) {
    Map<String, String> options = new HashMap<>(given);
    List<String> streams = Configuration.fromMap(given).get(TableOptions.STREAM, List.of());
    for (ConfigOption<String> option : List.of(FORMAT, VALUE_FORMAT, KEY_FORMAT)) {
      String name = given.getOrDefault(option.key(), "");
      if (streams.size() == 1 && REGISTRY_FORMATS.contains(name)) {
        // The older spelling, which yields to the user's 'subject'.
        options.putIfAbsent(
            FactoryUtil.getFormatPrefix(option, name) + "schema-registry.subject",
            streams.get(0) + (option.equals(KEY_FORMAT) ? "-key" : "-value"));
      }
    }
    return options;
  }

  @Nullable String valueName() {
    return options.get(valueOption);
  }

  boolean hasKey() {
    return isSet(KEY_FORMAT);
  }

  /** Whether the table asks only for values in that format, with none of the format's options. */
  boolean isPlain(String format) {
    String prefix = FactoryUtil.getFormatPrefix(valueOption, format);
    return format.equals(valueName())
        && !hasKey()
        && options.toMap().keySet().stream().noneMatch(key -> key.startsWith(prefix));
  }

  /** Finds the formats. That checks their options, and tells the helper that those are known. */
  Formatted discover() {
    boolean upsert = isUpsert(schema, part(valueOption, List.of(), ""), reading);
    List<Integer> keyPositions = keyPositions(upsert);
    String prefix = options.get(KEY_FIELDS_PREFIX) == null ? "" : options.get(KEY_FIELDS_PREFIX);
    List<Integer> valuePositions =
        new ArrayList<>(IntStream.range(0, columnNames().size()).boxed().toList());
    if (options.get(VALUE_FIELDS_INCLUDE) == ValueFields.EXCEPT_KEY) {
      valuePositions.removeAll(keyPositions);
    } else if (!prefix.isEmpty()) {
      throw INVALID.error(
          "Option 'key.fields-prefix' would put the prefixed columns into the value too. Set 'value.fields-include' = 'EXCEPT_KEY'.");
    }
    Part key = hasKey() ? part(KEY_FORMAT, keyPositions, prefix) : null;
    if (key != null && !isInsertOnly(key, reading)) {
      throw INVALID.error(
          "Cannot use '%s' as 'key.format': it is a changelog format. Use a plain one, such as json.",
          options.get(KEY_FORMAT));
    }
    return new Formatted(key, part(valueOption, List.copyOf(valuePositions), ""), isProjectable());
  }

  /**
   * Flink's avro format offers to project too, but then misreads: it takes the projected schema for
   * the writer's. And where errors are ignored, which rows come out can depend on which fields are
   * read.
   */
  private boolean isProjectable() {
    String name = options.get(valueOption);
    String lenient = FactoryUtil.getFormatPrefix(valueOption, name) + "ignore-parse-errors";
    return Set.of("json", "csv").contains(name)
        && !Boolean.parseBoolean(options.toMap().get(lenient));
  }

  static boolean isUpsert(ResolvedSchema schema, Part value, boolean reading) {
    return isInsertOnly(value, reading) && schema.getPrimaryKey().isPresent();
  }

  private static boolean isInsertOnly(Part part, boolean reading) {
    Format format = reading ? part.decoding().get() : part.encoding().get();
    return format.getChangelogMode().containsOnly(RowKind.INSERT);
  }

  private List<Integer> keyPositions(boolean upsert) {
    if (upsert && !hasKey()) {
      throw INVALID.error(
          "A table with a PRIMARY KEY and the format '%s' keeps that key in each record's key. Set 'key.format', or remove the PRIMARY KEY.",
          valueName());
    }
    if (upsert && isSet(KEY_FIELDS)) {
      throw INVALID.error(
          "Cannot use option 'key.fields' in a table with a PRIMARY KEY, which is the key. Remove the option.");
    }
    if (!hasKey()) {
      return List.of();
    }
    List<String> fields =
        upsert
            ? schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElseThrow()
            : options.getOptional(KEY_FIELDS).orElse(List.of());
    if (fields.isEmpty()) {
      throw INVALID.error(
          "Option 'key.format' needs the key's columns. Set 'key.fields', or declare a PRIMARY KEY for an upsert table.");
    }
    List<String> columns = columnNames();
    for (String field : fields) {
      if (!columns.contains(field) || Collections.frequency(fields, field) > 1) {
        throw INVALID.error(
            "Cannot use '%s' in option 'key.fields'. Name each key column once; the physical columns are: %s.",
            field, String.join(", ", columns));
      }
    }
    return fields.stream().map(columns::indexOf).toList();
  }

  private Part part(ConfigOption<String> option, List<Integer> positions, String prefix) {
    List<DataTypes.Field> columns = DataType.getFields(schema.toPhysicalRowDataType());
    List<DataTypes.Field> fields = new ArrayList<>();
    for (int position : positions) {
      DataTypes.Field column = columns.get(position);
      if (!column.getName().startsWith(prefix)) {
        throw INVALID.error(
            "The key column '%s' does not start with '%s', the 'key.fields-prefix'. Rename the column.",
            column.getName(), prefix);
      }
      String name = column.getName().substring(prefix.length());
      fields.add(DataTypes.FIELD(name, column.getDataType()));
    }
    return new Part(
        positions,
        DataTypes.ROW(fields).notNull(),
        () -> helper.discoverDecodingFormat(DeserializationFormatFactory.class, option),
        () -> helper.discoverEncodingFormat(SerializationFormatFactory.class, option));
  }

  private List<String> columnNames() {
    return DataType.getFieldNames(schema.toPhysicalRowDataType());
  }

  private boolean isSet(ConfigOption<?> option) {
    return options.getOptional(option).isPresent();
  }
}
