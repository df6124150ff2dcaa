package dev.lakestream.internal.filter;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one column's values in a stretch of stored data.
 *
 * @param least no value is lower; null if unknown. It has the class of a filter's literal.
 * @param greatest no value is higher; null if unknown
 */
public record Bounds(
    @Nullable Object least, @Nullable Object greatest, boolean mayHaveNull, boolean mayHaveValue) {
  public static final Bounds UNKNOWN = new Bounds(null, null, true, true);

  /** Whole numbers and no null. Both ends are inclusive. */
  public static Bounds between(long least, long greatest) {
    return new Bounds(least, greatest, false, true);
  }

  boolean mayHaveBelow(Object literal, boolean orEqual) {
    return mayHaveValue && (least == null || compare(least, literal) < (orEqual ? 1 : 0));
  }

  boolean mayHaveAbove(Object literal, boolean orEqual) {
    return mayHaveValue && (greatest == null || compare(literal, greatest) < (orEqual ? 1 : 0));
  }

  private static int compare(Object left, Object right) {
    if (left instanceof Long whole) {
      return whole.compareTo((Long) right);
    } else if (left instanceof Double real) {
      // Adding zero makes -0.0 equal to 0.0, as it is in SQL.
      return Double.compare(real + 0.0, (Double) right + 0.0);
    } else if (left instanceof BigDecimal decimal) {
      return decimal.compareTo((BigDecimal) right);
    }
    return ((BytesLiteral) left).compareTo((BytesLiteral) right);
  }
}
