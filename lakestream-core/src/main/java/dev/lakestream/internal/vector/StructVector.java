package dev.lakestream.internal.vector;

import dev.lakestream.internal.schema.Column;
import java.util.Arrays;
import java.util.List;

/** Rows, as one vector for each field. Every field of a null row is null. */
public final class StructVector extends ValueVector {
  private final ValueVector[] fields;

  private StructVector(ValueVector[] fields, int size) {
    this.fields = fields;
    this.size = size;
  }

  /** An empty vector of rows with these fields. */
  public static StructVector of(List<Column> fields, int capacity) {
    return new StructVector(
        fields.stream()
            .map(field -> ValueVector.of(field.type(), capacity))
            .toArray(ValueVector[]::new),
        0);
  }

  /** Rows made of vectors that each hold {@code size} values already. There may be no vector. */
  public static StructVector wrap(List<? extends ValueVector> fields, int size) {
    return new StructVector(fields.toArray(ValueVector[]::new), size);
  }

  /** A view of the same rows, null ones too, with other fields. Neither may change afterwards. */
  public StructVector withFields(List<? extends ValueVector> newFields) {
    StructVector view = wrap(newFields, size);
    view.shareNullsOf(this);
    return view;
  }

  public int fieldCount() {
    return fields.length;
  }

  public ValueVector field(int index) {
    return fields[index];
  }

  /** Counts a row, once one value has been appended to every field. */
  public void finishRow() {
    size++;
  }

  @Override
  public long sizeInBytes() {
    long bytes = 0;
    for (ValueVector field : fields) {
      bytes += field.sizeInBytes();
    }
    return bytes;
  }

  @Override
  void appendPlaceholder() {
    for (ValueVector field : fields) {
      field.appendNull();
    }
    finishRow();
  }

  @Override
  void appendValueFrom(ValueVector source, int row) {
    StructVector rows = (StructVector) source;
    for (int i = 0; i < fields.length; i++) {
      fields[i].appendFrom(rows.fields[i], row);
    }
    finishRow();
  }

  @Override
  void release(int newSize) {
    for (ValueVector field : fields) {
      field.truncate(newSize);
    }
  }

  @Override
  ValueVector newEmpty(int capacity) {
    return wrap(Arrays.stream(fields).map(field -> field.newEmpty(capacity)).toList(), 0);
  }
}
