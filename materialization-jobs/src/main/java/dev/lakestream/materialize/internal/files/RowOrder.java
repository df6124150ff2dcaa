package dev.lakestream.materialize.internal.files;

import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.materialize.internal.copy.FieldPath;
import dev.lakestream.materialize.internal.copy.TableLayout;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;

/** The order of option {@code sort-by}. */
final class RowOrder {
  private final List<CopyShape.Sort> terms;
  private final List<FieldPath> paths;

  RowOrder(TableLayout layout) {
    this.terms = layout.sorts();
    this.paths = terms.stream().map(term -> layout.path(term.fieldId())).toList();
  }

  boolean sorts() {
    return !terms.isEmpty();
  }

  int compare(StructVector left, int leftRow, StructVector right, int rightRow) {
    for (int place = 0; place < terms.size(); place++) {
      CopyShape.Sort term = terms.get(place);
      FieldPath path = paths.get(place);
      ValueVector one = path.in(left);
      ValueVector other = path.in(right);
      int order;
      if (one.isNull(leftRow) || other.isNull(rightRow)) {
        order =
            Boolean.compare(one.isNull(leftRow), other.isNull(rightRow))
                * (term.nullsFirst() ? -1 : 1);
      } else {
        order =
            compare(path.column().type(), one, leftRow, other, rightRow)
                * (term.descending() ? -1 : 1);
      }
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  private static int compare(
      ColumnType type, ValueVector left, int leftRow, ValueVector right, int rightRow) {
    if (left instanceof LongVector longs) {
      return Long.compare(longs.get(leftRow), ((LongVector) right).get(rightRow));
    } else if (left instanceof DoubleVector doubles) {
      return Double.compare(doubles.get(leftRow), ((DoubleVector) right).get(rightRow));
    }
    BytesVector one = (BytesVector) left;
    BytesVector other = (BytesVector) right;
    if (type.kind() == ColumnType.Kind.DECIMAL) {
      return new BigInteger(one.copy(leftRow)).compareTo(new BigInteger(other.copy(rightRow)));
    }
    return Arrays.compareUnsigned(
        one.data(),
        one.start(leftRow),
        one.start(leftRow) + one.length(leftRow),
        other.data(),
        other.start(rightRow),
        other.start(rightRow) + other.length(rightRow));
  }
}
