package dev.lakestream.materialize.internal.copy;

import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.materialize.spi.Field;
import dev.lakestream.materialize.spi.Layout;
import java.util.List;

/** A table's layout, both as targets see it and in the core's own columns. */
public record TableLayout(
    List<Column> columns,
    List<Integer> keyIds,
    List<CopyShape.Partition> partitions,
    List<CopyShape.Sort> sorts)
    implements Layout {
  static final TableLayout DEAD_LETTERS =
      new TableLayout(StreamColumns.DEAD_LETTER, List.of(), List.of(), List.of());

  private record ColumnField(Column column) implements Field {
    @Override
    public int id() {
      return column.id();
    }

    @Override
    public String name() {
      return column.name();
    }

    @Override
    public Field.Type type() {
      return Field.Type.valueOf(column.type().kind().name());
    }

    @Override
    public int precision() {
      return column.type().precision();
    }

    @Override
    public int scale() {
      return column.type().scale();
    }

    @Override
    public boolean nullable() {
      return column.nullable();
    }

    @Override
    public List<Field> children() {
      return fieldsOf(column.type().children());
    }
  }

  private record Level(Field field, Layout.Transform transform, int width)
      implements Layout.Partition {}

  private record Term(Field field, boolean descending, boolean nullsFirst) implements Layout.Sort {}

  static TableLayout of(CopyShape shape) {
    return new TableLayout(
        shape.tableColumns(), shape.key(), shape.partitioning(), shape.sorting());
  }

  public FieldPath path(int fieldId) {
    return FieldPath.find(columns, fieldId).orElseThrow();
  }

  public List<Column> keyColumns() {
    return keyIds.stream().map(id -> path(id).column()).toList();
  }

  @Override
  public List<Field> fields() {
    return fieldsOf(columns);
  }

  @Override
  public List<Field> key() {
    return fieldsOf(keyColumns());
  }

  @Override
  public List<Layout.Partition> partitioning() {
    return partitions.stream()
        .<Layout.Partition>map(
            level ->
                new Level(
                    field(level.fieldId()),
                    Layout.Transform.valueOf(level.transform().name()),
                    level.width()))
        .toList();
  }

  @Override
  public List<Layout.Sort> sorting() {
    return sorts.stream()
        .<Layout.Sort>map(
            term -> new Term(field(term.fieldId()), term.descending(), term.nullsFirst()))
        .toList();
  }

  private Field field(int id) {
    return new ColumnField(path(id).column());
  }

  private static List<Field> fieldsOf(List<Column> columns) {
    return columns.stream().<Field>map(ColumnField::new).toList();
  }
}
