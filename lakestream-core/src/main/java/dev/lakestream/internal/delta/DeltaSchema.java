package dev.lakestream.internal.delta;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.SchemaHistory;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import io.delta.kernel.internal.actions.Format;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FieldMetadata;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The Delta metadata and protocol for a table's columns. It asks readers for as little as it can.
 *
 * <p>A widened column just gets its new type, without the feature {@code typeWidening}: Spark and
 * delta-rs both widen a file's values anyway, and delta-rs refuses a table that has the feature.
 */
final class DeltaSchema {
  private static final String SCHEMA_VERSION = "lakestream.schema-version";
  private static final Pattern MAPPED_CHARACTERS = Pattern.compile("[ ,;{}()\n\t=]");

  private final String incarnation;
  private final SchemaHistory history;
  private final List<Column> columns;
  private final int version;
  private final boolean mapped;

  /** The fields, at any depth, of this and every earlier version: features are never taken back. */
  private final List<Column> fieldsEver = new ArrayList<>();

  DeltaSchema(StreamDescriptor stream, TableRole role) {
    List<List<Column>> versions =
        role == TableRole.DATA
            ? stream.schemas().stream().map(StreamSchema::tableColumns).toList()
            : List.of(role.columns(stream));
    incarnation = stream.incarnation();
    history = stream.history();
    columns = role.columns(stream);
    version = versions.size();

    boolean dropped = false;
    Set<Integer> ids = new HashSet<>();
    for (List<Column> each : versions) {
      List<Column> fields = SchemaHistory.flatten(each).toList();
      fields.forEach(field -> ids.add(field.id()));
      dropped |= fields.size() < ids.size();
      fieldsEver.addAll(fields);
    }
    mapped = dropped || fieldsEver.stream().anyMatch(this::needsMapping);
  }

  private boolean needsMapping(Column field) {
    return !field.name().equals(history.physicalName(field))
        || MAPPED_CHARACTERS.matcher(field.name()).find();
  }

  /** Positive if these columns are newer than the table's, and negative if they are older. */
  int compareWith(Metadata table) {
    String installed = table.getConfiguration().getOrDefault(SCHEMA_VERSION, "0");
    return Integer.compare(version, Integer.parseInt(installed));
  }

  /**
   * Column mapping is named as a feature, not implied by reader version 2, under which delta-rs's
   * PyArrow reader gives nulls for a renamed column instead of an error.
   */
  Protocol protocol() {
    Set<String> features = new TreeSet<>();
    if (mapped) {
      features.add("columnMapping");
    }
    if (fieldsEver.stream().anyMatch(field -> field.type().kind() == ColumnType.Kind.TIMESTAMP)) {
      features.add("timestampNtz");
    }
    if (features.isEmpty()) {
      return new Protocol(1, 2);
    }
    Set<String> writerFeatures = new TreeSet<>(features);
    // Writer version 2 implies these.
    writerFeatures.addAll(List.of("appendOnly", "invariants"));
    return new Protocol(3, 7, features, writerFeatures);
  }

  Metadata metadata(String tableId, Optional<Long> createdMillis) {
    Map<String, String> properties = new TreeMap<>();
    properties.put("lakestream.incarnation", incarnation);
    properties.put(SCHEMA_VERSION, Integer.toString(version));
    properties.put(TableFormat.VERSION_PROPERTY, Integer.toString(StoredJson.FORMAT_VERSION));
    // The stream columns come last, and readers would use the statistics of only the first 32.
    properties.put("delta.dataSkippingNumIndexedCols", "-1");
    // Cleaning up is ours to do: the files are the stream's too, and the log says which are needed.
    properties.put("delta.deletedFileRetentionDuration", "interval 10000 days");
    properties.put("delta.enableExpiredLogCleanup", "false");
    if (mapped) {
      int lastId = fieldsEver.stream().mapToInt(Column::id).max().orElseThrow();
      properties.put(ColumnMapping.COLUMN_MAPPING_MODE_KEY, "name");
      properties.put(ColumnMapping.COLUMN_MAPPING_MAX_COLUMN_ID_KEY, Integer.toString(lastId));
    }
    StructType schema = struct(columns);
    return new Metadata(
        tableId,
        Optional.empty(),
        Optional.empty(),
        new Format(),
        schema.toJson(),
        schema,
        VectorUtils.buildArrayValue(List.of(), StringType.STRING),
        createdMillis,
        VectorUtils.stringStringMapValue(properties));
  }

  /** All nullable: in Delta NOT NULL is a rule for writers, and not allowed inside collections. */
  private StructType struct(List<Column> fields) {
    return new StructType(
        fields.stream()
            .map(field -> new StructField(field.name(), type(field.type()), true, metadata(field)))
            .toList());
  }

  private FieldMetadata metadata(Column field) {
    FieldMetadata.Builder metadata = FieldMetadata.builder();
    if (field.comment() != null) {
      metadata.putString("comment", field.comment());
    }
    if (mapped) {
      metadata.putLong(ColumnMapping.COLUMN_MAPPING_ID_KEY, field.id());
      metadata.putString(
          ColumnMapping.COLUMN_MAPPING_PHYSICAL_NAME_KEY, history.physicalName(field));
    }
    return metadata.build();
  }

  /** The types that the files hold, which are also the Iceberg table's. */
  private DataType type(ColumnType type) {
    List<Column> children = type.children();
    return switch (type.kind()) {
      case BOOLEAN -> BooleanType.BOOLEAN;
      case TINYINT, SMALLINT, INT -> IntegerType.INTEGER;
      case BIGINT, TIME -> LongType.LONG;
      case FLOAT -> FloatType.FLOAT;
      case DOUBLE -> DoubleType.DOUBLE;
      case DECIMAL -> new DecimalType(type.precision(), type.scale());
      case DATE -> DateType.DATE;
      case TIMESTAMP -> TimestampNTZType.TIMESTAMP_NTZ;
      case TIMESTAMP_LTZ -> TimestampType.TIMESTAMP;
      case STRING -> StringType.STRING;
      case BYTES -> BinaryType.BINARY;
      case ROW -> struct(children);
      case ARRAY -> new ArrayType(type(children.get(0).type()), true);
      case MAP -> new MapType(type(children.get(0).type()), type(children.get(1).type()), true);
    };
  }
}
