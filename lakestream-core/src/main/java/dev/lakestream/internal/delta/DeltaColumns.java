package dev.lakestream.internal.delta;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.table.TableFormat;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Columns in Delta's terms. It asks readers for as little as it can.
 *
 * <p>A widened column just gets its new type, without the feature {@code typeWidening}: Spark and
 * delta-rs both widen a file's values anyway, and delta-rs refuses a table that has the feature.
 */
public final class DeltaColumns {
  private static final Pattern MAPPED_CHARACTERS = Pattern.compile("[ ,;{}()\n\t=]");

  private final List<Column> columns;
  private final List<Column> fieldsEver;
  private final Function<Column, String> physicalName;
  private final boolean mapped;

  /**
   * @param fieldsEver at any depth, of this and every earlier version: features are never taken
   *     back
   * @param needsMapping whether something that the columns do not show, such as a drop, needs it
   */
  public DeltaColumns(
      List<Column> columns,
      List<Column> fieldsEver,
      Function<Column, String> physicalName,
      boolean needsMapping) {
    this.columns = columns;
    this.fieldsEver = fieldsEver;
    this.physicalName = physicalName;
    this.mapped =
        needsMapping
            || fieldsEver.stream()
                .anyMatch(
                    field ->
                        !field.name().equals(physicalName.apply(field))
                            || MAPPED_CHARACTERS.matcher(field.name()).find());
  }

  /**
   * Column mapping is named as a feature, not implied by reader version 2, under which delta-rs's
   * PyArrow reader gives nulls for a renamed column instead of an error.
   */
  public Protocol protocol(Set<String> forWriters) {
    Set<String> features = new TreeSet<>();
    if (mapped) {
      features.add("columnMapping");
    }
    if (fieldsEver.stream().anyMatch(field -> field.type().kind() == ColumnType.Kind.TIMESTAMP)) {
      features.add("timestampNtz");
    }
    if (features.isEmpty() && forWriters.isEmpty()) {
      return new Protocol(1, 2);
    }
    Set<String> writerFeatures = new TreeSet<>(features);
    writerFeatures.addAll(forWriters);
    // Writer version 2 implies these.
    writerFeatures.addAll(List.of("appendOnly", "invariants"));
    return new Protocol(features.isEmpty() ? 1 : 3, 7, features, writerFeatures);
  }

  public Metadata metadata(
      String tableId,
      Optional<Long> createdMillis,
      List<String> partitionColumns,
      Map<String, String> ownProperties) {
    Map<String, String> properties = new TreeMap<>(ownProperties);
    properties.put(TableFormat.VERSION_PROPERTY, Integer.toString(StoredJson.FORMAT_VERSION));
    // The stream columns come last, and readers would use the statistics of only the first 32.
    properties.put("delta.dataSkippingNumIndexedCols", "-1");
    // Cleaning up is ours to do, and the log says which files are needed.
    properties.put("delta.deletedFileRetentionDuration", "interval 10000 days");
    properties.put("delta.enableExpiredLogCleanup", "false");
    if (mapped) {
      int lastId = fieldsEver.stream().mapToInt(Column::id).max().orElseThrow();
      properties.put(ColumnMapping.COLUMN_MAPPING_MODE_KEY, "name");
      properties.merge(
          ColumnMapping.COLUMN_MAPPING_MAX_COLUMN_ID_KEY,
          Integer.toString(lastId),
          (earlier, now) -> Integer.parseInt(earlier) > lastId ? earlier : now);
    }
    StructType schema = struct(columns);
    return new Metadata(
        tableId,
        Optional.empty(),
        Optional.empty(),
        new Format(),
        schema.toJson(),
        schema,
        VectorUtils.buildArrayValue(partitionColumns, StringType.STRING),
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
      metadata.putString(ColumnMapping.COLUMN_MAPPING_PHYSICAL_NAME_KEY, physicalName.apply(field));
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
