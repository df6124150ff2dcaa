package dev.lakestream.internal.filter;

import dev.lakestream.internal.schema.Column;
import java.util.function.Function;
import java.util.function.Predicate;

/** IS NULL, or IS NOT NULL. */
record NullTest(Column column, boolean wantsNull) implements Filter {
  @Override
  public boolean mayMatch(Function<Column, Bounds> bounds) {
    Bounds known = bounds.apply(column);
    return wantsNull ? known.mayHaveNull() : known.mayHaveValue();
  }

  @Override
  public Filter negate() {
    return new NullTest(column, !wantsNull);
  }

  @Override
  public boolean prunes() {
    return true;
  }

  @Override
  public Filter restrictedTo(Predicate<Column> kept) {
    return kept.test(column) ? this : ALL;
  }

  @Override
  public String toString() {
    return column.name() + (wantsNull ? " IS NULL" : " IS NOT NULL");
  }
}
