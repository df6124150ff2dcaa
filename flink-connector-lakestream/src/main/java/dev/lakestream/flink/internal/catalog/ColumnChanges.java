package dev.lakestream.flink.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.flink.internal.table.FlinkTypes;
import dev.lakestream.internal.schema.ColumnEdits;
import java.util.List;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableChange;

/**
 * What an ALTER TABLE does to a stream's own columns.
 *
 * @param schema the table's, as it is to be
 */
record ColumnChanges(ResolvedSchema schema, List<TableChange> changes) {
  ColumnEdits apply(ColumnEdits before) {
    ColumnEdits edits = before;
    for (TableChange change : changes) {
      if (change instanceof TableChange.AddColumn add && add.getColumn().isPhysical()) {
        edits = edits.add(List.of(), stored(add.getColumn()));
      } else if (change instanceof TableChange.DropColumn drop
          && has(edits, drop.getColumnName())) {
        edits = edits.drop(List.of(drop.getColumnName()));
      } else if (change instanceof TableChange.ModifyColumn modify) {
        edits = modify(edits, modify.getOldColumn(), modify.getNewColumn());
      }
    }
    return changes.stream().anyMatch(ColumnChanges::places) ? inTableOrder(edits) : edits;
  }

  /** Flink describes each aspect of a MODIFY as a change of its own, from the same old column. */
  private static ColumnEdits modify(ColumnEdits before, Column old, Column changed) {
    if (old.isPhysical() != changed.isPhysical()) {
      throw INVALID.error(
          "Cannot turn column '%s' from a stored one into a computed or metadata one, or back. Drop it, then add it.",
          old.getName());
    }
    if (!old.isPhysical()) {
      return before;
    }
    List<String> path = List.of(old.getName());
    ColumnEdits edits = before;
    if (!old.getDataType().getLogicalType().equals(changed.getDataType().getLogicalType())) {
      edits = edits.retype(path, stored(changed).type()).nullable(path, stored(changed).nullable());
    }
    if (!old.getComment().equals(changed.getComment())) {
      edits = edits.comment(path, changed.getComment().orElse(null));
    }
    return old.getName().equals(changed.getName()) ? edits : edits.rename(path, changed.getName());
  }

  private static boolean places(TableChange change) {
    return (change instanceof TableChange.AddColumn add && add.getPosition() != null)
        || (change instanceof TableChange.ModifyColumn modify && modify.getNewPosition() != null);
  }

  private ColumnEdits inTableOrder(ColumnEdits before) {
    ColumnEdits edits = before;
    String previous = null;
    for (Column column : schema.getColumns()) {
      if (column.isPhysical()) {
        edits = edits.move(List.of(column.getName()), previous);
        previous = column.getName();
      }
    }
    return edits;
  }

  private static boolean has(ColumnEdits edits, String name) {
    return edits.columns().stream().anyMatch(column -> column.name().equals(name));
  }

  private static dev.lakestream.internal.schema.Column stored(Column column) {
    return FlinkTypes.toColumn(
        column.getName(), column.getDataType().getLogicalType(), column.getComment().orElse(null));
  }
}
