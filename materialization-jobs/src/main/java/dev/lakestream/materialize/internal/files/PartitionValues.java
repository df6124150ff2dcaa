package dev.lakestream.materialize.internal.files;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.materialize.internal.copy.FieldPath;
import dev.lakestream.materialize.internal.copy.JavaValues;
import dev.lakestream.materialize.internal.copy.TableLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out a row's partition with Iceberg's transforms, whatever the table's format. */
final class PartitionValues {
  private final List<FieldPath> paths = new ArrayList<>();
  private final List<Function<Object, ?>> transforms = new ArrayList<>();

  PartitionValues(TableLayout layout) {
    for (CopyShape.Partition level : layout.partitions()) {
      FieldPath path = layout.path(level.fieldId());
      paths.add(path);
      transforms.add(
          level
              .transform()
              .inIceberg(level.width())
              .bind(IcebergSchemas.type(path.column().type())));
    }
  }

  boolean partitions() {
    return !paths.isEmpty();
  }

  List<@Nullable Object> of(StructVector rows, int row) {
    if (paths.isEmpty()) {
      return List.of();
    }
    List<@Nullable Object> values = new ArrayList<>(paths.size());
    for (int level = 0; level < paths.size(); level++) {
      FieldPath path = paths.get(level);
      ValueVector vector = path.in(rows);
      values.add(
          vector.isNull(row)
              ? null
              : transforms.get(level).apply(inIceberg(vector, row, path.column().type())));
    }
    return values;
  }

  private static Object inIceberg(ValueVector vector, int row, ColumnType type) {
    return switch (type.kind()) {
      case DATE -> (int) ((LongVector) vector).get(row);
      case TIME, TIMESTAMP, TIMESTAMP_LTZ -> ((LongVector) vector).get(row);
      case BYTES -> ByteBuffer.wrap(((BytesVector) vector).copy(row));
      default -> requireNonNull(JavaValues.of(vector, row, type));
    };
  }
}
