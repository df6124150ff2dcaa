package dev.lakestream.internal.filter;

import dev.lakestream.internal.schema.Column;
import java.util.function.Function;
import java.util.function.Predicate;

/** A column against a literal. No null matches it, or its negation. */
record Comparison(Column column, Op op, Object literal) implements Filter {
  @Override
  public boolean mayMatch(Function<Column, Bounds> bounds) {
    Bounds known = bounds.apply(column);
    return switch (op) {
      case EQ -> known.mayHaveBelow(literal, true) && known.mayHaveAbove(literal, true);
      case NE -> known.mayHaveBelow(literal, false) || known.mayHaveAbove(literal, false);
      case LT, LE -> known.mayHaveBelow(literal, op == Op.LE);
      case GT, GE -> known.mayHaveAbove(literal, op == Op.GE);
    };
  }

  @Override
  public Filter negate() {
    return new Comparison(column, op.negated(), literal);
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
    return column.name() + " " + op + " " + literal;
  }
}
