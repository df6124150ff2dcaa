package dev.lakestream.internal.filter;

import dev.lakestream.internal.schema.Column;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A condition on rows, with SQL's treatment of nulls. It only lets a scan pass over data in which
 * no row can match: the engine must still test each row that it is given.
 *
 * <p>Columns are known by field id, so a filter on user columns fits only the stream that they are
 * from. It may name the fields of ROW columns. On a nested value itself, or inside an ARRAY or MAP,
 * it prunes nothing.
 */
public sealed interface Filter extends Serializable permits Unknown, Comparison, NullTest, And, Or {
  /** Keeps everything, negated too. It can stand for any part that an engine cannot translate. */
  Filter ALL = new Unknown();

  /** How a column's value must relate to a literal. */
  enum Op {
    EQ,
    NE,
    LT,
    LE,
    GT,
    GE;

    /** The same test with its sides swapped. */
    public Op mirrored() {
      return switch (this) {
        case EQ, NE -> this;
        case LT -> GT;
        case LE -> GE;
        case GT -> LT;
        case GE -> LE;
      };
    }

    Op negated() {
      return switch (this) {
        case EQ -> NE;
        case NE -> EQ;
        case LT -> GE;
        case LE -> GT;
        case GT -> LE;
        case GE -> LT;
      };
    }
  }

  /** False only if no row within these bounds can match. */
  boolean mayMatch(Function<Column, Bounds> bounds);

  Filter negate();

  /** Whether there is any data that it could rule out. */
  boolean prunes();

  /** The same, with what it says of other columns taken as unknown. */
  Filter restrictedTo(Predicate<Column> kept);

  /**
   * The literal is a {@link BigDecimal} for a DECIMAL; else as the column's vector holds it: a
   * Long, a Double or a byte[]
   */
  static Filter compare(Column column, Op op, Object literal) {
    Class<?> expected =
        switch (column.type().kind()) {
          case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ ->
              Long.class;
          case FLOAT, DOUBLE -> Double.class;
          case DECIMAL -> BigDecimal.class;
          case STRING, BYTES -> byte[].class;
          case ROW, ARRAY, MAP -> Void.class;
        };
    if (!expected.isInstance(literal)) {
      throw new IllegalArgumentException(
          "Cannot compare " + column + " with " + literal.getClass());
    }
    // The engines disagree on how NaN compares.
    if (literal instanceof Double real && real.isNaN()) {
      return ALL;
    }
    return new Comparison(
        column, op, literal instanceof byte[] bytes ? new BytesLiteral(bytes) : literal);
  }

  /** Literals are as for {@link #compare}. */
  static Filter in(Column column, Collection<?> literals) {
    return or(literals.stream().map(literal -> compare(column, Op.EQ, literal)).toList());
  }

  static Filter isNull(Column column) {
    return new NullTest(column, true);
  }

  static Filter notNull(Column column) {
    return new NullTest(column, false);
  }

  static Filter startsWith(Column column, byte[] prefix) {
    return and(
        compare(column, Op.GE, prefix),
        new BytesLiteral(prefix).endOfPrefix().map(end -> compare(column, Op.LT, end)).orElse(ALL));
  }

  static Filter and(Filter... parts) {
    return and(List.of(parts));
  }

  static Filter and(List<Filter> parts) {
    return parts.size() == 1 ? parts.get(0) : new And(List.copyOf(parts));
  }

  static Filter or(Filter... parts) {
    return or(List.of(parts));
  }

  static Filter or(List<Filter> parts) {
    return parts.size() == 1 ? parts.get(0) : new Or(List.copyOf(parts));
  }
}
