package dev.lakestream.materialize.internal.delta;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.copy.PartitionTerm;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.materialize.internal.copy.FieldPath;
import dev.lakestream.materialize.internal.copy.TableLayout;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.transforms.Transform;
import org.jspecify.annotations.Nullable;

/**
 * Delta partitions only by whole columns. So a transform, or a field inside a row, gets a column of
 * its own, such as {@code created_day}, which is in the log and not in the files.
 */
final class DeltaPartitions {
  private static final int FIRST_DERIVED_ID = 1_000_000;
  private static final DateTimeFormatter WALL_CLOCK =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

  private final List<Column> columns = new ArrayList<>();
  private final List<Column> derived = new ArrayList<>();
  private final List<Function<Object, String>> spellers = new ArrayList<>();

  /** {@code knownNames} keep a derived column's name when its source is renamed. */
  DeltaPartitions(TableLayout layout, Map<Integer, String> knownNames) {
    for (CopyShape.Partition level : layout.partitions()) {
      FieldPath path = layout.path(level.fieldId());
      ColumnType type = typeOf(level.transform(), path.column().type());
      boolean plain = level.transform() == PartitionTerm.Transform.IDENTITY;
      Column column = path.column();
      if (!plain || path.names().size() > 1) {
        int id = FIRST_DERIVED_ID + columns.size();
        String name =
            String.join("_", path.names())
                + (plain ? "" : "_" + level.transform().name().toLowerCase(Locale.ROOT));
        column = new Column(id, knownNames.getOrDefault(id, name), type, true, null);
        derived.add(column);
      }
      columns.add(column);
      spellers.add(spellerOf(level, type));
    }
    for (Column column : derived) {
      if (layout.columns().stream()
          .anyMatch(other -> other.name().equalsIgnoreCase(column.name()))) {
        throw INVALID.error(
            "The Delta table needs the name '%s' for a partition column. Rename the stream's column.",
            column.name());
      }
    }
  }

  List<Column> columns() {
    return columns;
  }

  /** Those that the layout lacks. */
  List<Column> derived() {
    return derived;
  }

  /** As the log spells them. Delta takes an empty text for null. */
  Map<String, String> spell(List<@Nullable Object> values, Map<Integer, String> physicalNames) {
    Map<String, String> spelled = new HashMap<>();
    for (int level = 0; level < columns.size(); level++) {
      Object value = values.get(level);
      String text = value == null ? "" : spellers.get(level).apply(value);
      spelled.put(physicalNames.get(columns.get(level).id()), text.isEmpty() ? null : text);
    }
    return spelled;
  }

  private static ColumnType typeOf(PartitionTerm.Transform transform, ColumnType source) {
    ColumnType type =
        switch (transform) {
          case IDENTITY, TRUNCATE -> source;
          case YEAR, BUCKET -> ColumnType.INT;
          case MONTH, HOUR -> ColumnType.STRING;
          case DAY -> ColumnType.of(ColumnType.Kind.DATE);
        };
    if (type.kind() == ColumnType.Kind.BYTES) {
      throw INVALID.error(
          "Delta's readers disagree on partitions of BYTES. Partition by bucket(N, c) instead.");
    }
    return type;
  }

  @SuppressWarnings("unchecked") // The transforms of time give an Integer.
  private static Function<Object, String> spellerOf(CopyShape.Partition level, ColumnType type) {
    Transform<Object, Object> transform =
        (Transform<Object, Object>) level.transform().inIceberg(level.width());
    return switch (level.transform()) {
      case YEAR, MONTH, HOUR ->
          value -> transform.toHumanString(IcebergSchemas.type(ColumnType.INT), value);
      case IDENTITY, TRUNCATE, DAY, BUCKET -> value -> spell(value, type);
    };
  }

  private static String spell(Object value, ColumnType type) {
    return switch (type.kind()) {
      case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
      case TIMESTAMP -> wallClock(value);
      case TIMESTAMP_LTZ -> wallClock(value).replace(' ', 'T') + "Z";
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      default -> value.toString();
    };
  }

  private static String wallClock(Object micros) {
    return WALL_CLOCK.format(LocalDate.EPOCH.atStartOfDay().plus((Long) micros, ChronoUnit.MICROS));
  }
}
