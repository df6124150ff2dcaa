package dev.lakestream.materialize.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.materialize.internal.copy.CopySpec;
import dev.lakestream.materialize.internal.copy.TableLayout;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** A copy's layout and options in Iceberg's terms. */
final class IcebergLayout {
  private final TableLayout layout;
  private final Schema schema;
  private final Map<String, String> properties = new HashMap<>();

  IcebergLayout(TableLayout layout, CopySpec copy) {
    this.layout = layout;
    this.schema = IcebergSchemas.of(layout.columns());
    copy.properties()
        .forEach(
            (key, value) -> {
              if (key.startsWith("lakestream.")
                  || TableProperties.RESERVED_PROPERTIES.contains(key)) {
                throw INVALID.error(
                    "Cannot set option '%s': that property is reserved. Remove it.",
                    copy.policy().key(CopyOptions.PROPERTIES + key));
              }
              properties.put(key, value);
            });
  }

  /** A table starts with one that has no fields, and gets ours as its second. */
  int specId() {
    return layout.partitions().isEmpty() ? 0 : 1;
  }

  int sortOrderId() {
    return layout.sorts().isEmpty() ? 0 : 1;
  }

  /** For a table that has just been created. */
  TableMetadata.Builder install(TableMetadata base) {
    return evolve(base).setDefaultPartitionSpec(spec()).setDefaultSortOrder(sortOrder());
  }

  TableMetadata.Builder evolve(TableMetadata base) {
    TableMetadata.Builder changed = TableMetadata.buildFrom(base);
    if (!base.schema().sameSchema(schema)) {
      changed.setCurrentSchema(schema, Math.max(base.lastColumnId(), schema.highestFieldId()));
    }
    return base.properties().entrySet().containsAll(properties.entrySet())
        ? changed
        : changed.setProperties(properties);
  }

  private PartitionSpec spec() {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (CopyShape.Partition level : layout.partitions()) {
      String column = schema.findColumnName(level.fieldId());
      switch (level.transform()) {
        case IDENTITY -> spec.identity(column);
        case YEAR -> spec.year(column);
        case MONTH -> spec.month(column);
        case DAY -> spec.day(column);
        case HOUR -> spec.hour(column);
        case BUCKET -> spec.bucket(column, level.width());
        case TRUNCATE -> spec.truncate(column, level.width());
      }
    }
    return spec.build();
  }

  private SortOrder sortOrder() {
    SortOrder.Builder order = SortOrder.builderFor(schema);
    for (CopyShape.Sort term : layout.sorts()) {
      order.sortBy(
          schema.findColumnName(term.fieldId()),
          term.descending() ? SortDirection.DESC : SortDirection.ASC,
          term.nullsFirst() ? NullOrder.NULLS_FIRST : NullOrder.NULLS_LAST);
    }
    return order.build();
  }
}
