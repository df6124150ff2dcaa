package dev.lakestream.spark.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.List;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.jspecify.annotations.Nullable;

/** What an ALTER TABLE does to a stream's columns. */
public final class ColumnChanges {
  private ColumnChanges() {}

  public static ColumnEdits apply(
      StreamDescriptor stream, ColumnEdits before, TableChange... changes) {
    ColumnEdits edits = before;
    for (TableChange change : changes) {
      if (change instanceof TableChange.ColumnChange column) {
        edits = apply(stream, edits, column);
      }
    }
    return edits;
  }

  private static ColumnEdits apply(
      StreamDescriptor stream, ColumnEdits edits, TableChange.ColumnChange change) {
    List<String> path = List.of(change.fieldNames());
    String dotted = String.join(".", path);
    if (change instanceof TableChange.AddColumn add && add.defaultValue() == null) {
      checkFreeOfFlink(stream, path.size() == 1 ? dotted : "");
      Column field =
          new Column(
              0,
              path.get(path.size() - 1),
              SparkTypes.fromSpark(dotted, add.dataType()),
              add.isNullable(),
              add.comment());
      return place(edits.add(path.subList(0, path.size() - 1), field), path, add.position());
    } else if (change instanceof TableChange.DeleteColumn) {
      checkFreeOfFlink(stream, path.get(path.size() - 1));
      return edits.drop(path);
    } else if (change instanceof TableChange.RenameColumn rename) {
      checkFreeOfFlink(stream, path.get(path.size() - 1));
      checkFreeOfFlink(stream, rename.newName());
      return edits.rename(path, rename.newName());
    } else if (change instanceof TableChange.UpdateColumnType update) {
      return edits.retype(path, SparkTypes.fromSpark(dotted, update.newDataType()));
    } else if (change instanceof TableChange.UpdateColumnNullability update) {
      return edits.nullable(path, update.nullable());
    } else if (change instanceof TableChange.UpdateColumnComment update) {
      return edits.comment(path, update.newComment());
    } else if (change instanceof TableChange.UpdateColumnPosition update) {
      return place(edits, path, update.position());
    }
    throw INVALID.error(
        "Cannot give column '%s' a DEFAULT: a field that a record lacks is null. Use coalesce in queries.",
        dotted);
  }

  private static ColumnEdits place(
      ColumnEdits edits, List<String> path, TableChange.@Nullable ColumnPosition position) {
    return position == null
        ? edits
        : edits.move(path, position instanceof TableChange.After after ? after.column() : null);
  }

  /** Flink could not even open the table to mend a watermark whose column has gone. */
  private static void checkFreeOfFlink(StreamDescriptor stream, String name) {
    String quoted = "`" + name.replace("`", "``") + "`";
    stream
        .attributes()
        .forEach(
            (key, value) -> {
              boolean named =
                  (key.endsWith(".name") || key.endsWith(".column")) && value.equals(name);
              if (named || (key.endsWith(".expression") && value.contains(quoted))) {
                throw INVALID.error(
                    "Cannot alter column '%s' of stream %s: a watermark, or a computed or metadata column, of its Flink table uses that name. Alter it from Flink.",
                    name, stream.id());
              }
            });
  }
}
