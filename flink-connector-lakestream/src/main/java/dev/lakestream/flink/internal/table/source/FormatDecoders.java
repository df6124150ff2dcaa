package dev.lakestream.flink.internal.table.source;

import static java.util.Objects.requireNonNull;

import dev.lakestream.flink.internal.table.TableBinding.Formatted;
import dev.lakestream.flink.internal.table.TableBinding.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.ProjectableDecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Sets up a table's formats for one query. */
final class FormatDecoders {
  /** Null if the table has no key format. */
  final @Nullable DeserializationSchema<RowData> key;

  final DeserializationSchema<RowData> value;

  /** Those of the projection, then the format's metadata. */
  final List<FormatDeserializer.Field> fields = new ArrayList<>();

  /**
   * @param projection paths of positions, from the physical columns down
   * @param formatMetadata keys of the value's format
   */
  FormatDecoders(
      Formatted view,
      DataType physicalType,
      List<List<Integer>> projection,
      List<String> formatMetadata,
      DynamicTableSource.Context context) {
    Part keyPart = view.key();
    this.key =
        keyPart == null
            ? null
            : keyPart.decoding().get().createRuntimeDecoder(context, keyPart.rowType());

    Part valuePart = view.value();
    DecodingFormat<DeserializationSchema<RowData>> format = valuePart.decoding().get();
    if (!formatMetadata.isEmpty()) {
      format.applyReadableMetadata(formatMetadata);
    }
    List<Integer> all = valuePart.positions();
    List<Integer> decoded = all;
    if (view.projectable()
        && format instanceof ProjectableDecodingFormat<DeserializationSchema<RowData>> narrow) {
      decoded =
          all.stream()
              .filter(column -> projection.stream().anyMatch(path -> column.equals(path.get(0))))
              .toList();
      int[][] wanted =
          decoded.stream().map(column -> new int[] {all.indexOf(column)}).toArray(int[][]::new);
      this.value = narrow.createRuntimeDecoder(context, valuePart.rowType(), wanted);
    } else {
      this.value = format.createRuntimeDecoder(context, valuePart.rowType());
    }

    List<Integer> inKey = keyPart == null ? List.of() : keyPart.positions();
    for (List<Integer> path : projection) {
      fields.add(field(physicalType.getLogicalType(), path, inKey, decoded));
    }
    Map<String, DataType> types = format.listReadableMetadata();
    for (int i = 0; i < formatMetadata.size(); i++) {
      LogicalType type = requireNonNull(types.get(formatMetadata.get(i))).getLogicalType();
      fields.add(new FormatDeserializer.Field(null, getter(type, decoded.size() + i), List.of()));
    }
  }

  private static FormatDeserializer.Field field(
      LogicalType row, List<Integer> path, List<Integer> inKey, List<Integer> inValue) {
    Integer position = path.get(0);
    LogicalType column = row.getChildren().get(position);
    List<RowData.FieldGetter> nested = new ArrayList<>();
    LogicalType type = column;
    for (int step : path.subList(1, path.size())) {
      type = type.getChildren().get(step);
      nested.add(getter(type, step));
    }
    return new FormatDeserializer.Field(
        inKey.contains(position) ? getter(column, inKey.indexOf(position)) : null,
        inValue.contains(position) ? getter(column, inValue.indexOf(position)) : null,
        nested);
  }

  /** A format gives null for a missing field, even if its column is NOT NULL. */
  private static RowData.FieldGetter getter(LogicalType type, int position) {
    return RowData.createFieldGetter(type.copy(true), position);
  }
}
