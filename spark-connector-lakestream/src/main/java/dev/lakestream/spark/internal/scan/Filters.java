package dev.lakestream.spark.internal.scan;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Turns Spark's predicates into the core's filter for one stream. What has no exact counterpart,
 * such as a cast, a function or a collation, becomes {@link Filter#ALL}, which stays safe under
 * NOT.
 */
public final class Filters {
  private static final Filter TRUE = Filter.and();
  private static final Filter FALSE = Filter.or();
  private static final Map<String, Filter.Op> COMPARISONS =
      Map.of(
          "=", Filter.Op.EQ,
          "<>", Filter.Op.NE,
          "<", Filter.Op.LT,
          "<=", Filter.Op.LE,
          ">", Filter.Op.GT,
          ">=", Filter.Op.GE);

  private final Projection<?> columns;
  private final String stream;

  private Filters(Projection<?> columns, String stream) {
    this.columns = columns;
    this.stream = stream;
  }

  /** Whether the predicate could rule out any data. */
  public static boolean prunes(Predicate predicate, Projection<?> columns) {
    return new Filters(columns, "").translate(predicate).prunes()
        || namesStream(predicate, columns);
  }

  static Filter of(List<Predicate> predicates, Projection<?> columns, StreamId stream) {
    Filters filters = new Filters(columns, stream.toString());
    return Filter.and(predicates.stream().map(filters::translate).toList());
  }

  private static boolean namesStream(Predicate predicate, Projection<?> columns) {
    return Arrays.stream(predicate.references())
        .anyMatch(reference -> columns.isStreamName(List.of(reference.fieldNames())));
  }

  private Filter translate(Expression expression) {
    if (!(expression instanceof Predicate predicate)) {
      return Filter.ALL;
    }
    List<Expression> sides = List.of(predicate.children());
    return switch (predicate.name()) {
      case "AND" -> Filter.and(sides.stream().map(this::translate).toList());
      case "OR" -> Filter.or(sides.stream().map(this::translate).toList());
      case "NOT" -> translate(sides.get(0)).negate();
      case "IS_NULL" -> notNull(sides.get(0)).negate();
      case "IS_NOT_NULL" -> notNull(sides.get(0));
      case "IN" ->
          Filter.or(
              sides.stream()
                  .skip(1)
                  .map(each -> compare(sides.get(0), Filter.Op.EQ, each))
                  .toList());
      case "<=>" -> nullSafeEqual(sides.get(0), sides.get(1));
      case "STARTS_WITH" -> startsWith(sides.get(0), sides.get(1));
      default -> {
        // Spark puts the column on the left.
        Filter.Op op = COMPARISONS.get(predicate.name());
        yield op == null ? Filter.ALL : compare(sides.get(0), op, sides.get(1));
      }
    };
  }

  private Filter notNull(Expression side) {
    return isStreamName(side) ? TRUE : column(side).map(Filter::notNull).orElse(Filter.ALL);
  }

  // Unlike =, it is false for a null, so its negation must match one.
  private Filter nullSafeEqual(Expression left, Expression right) {
    return right instanceof Literal<?> literal && literal.value() != null
        ? Filter.and(notNull(left), compare(left, Filter.Op.EQ, right))
        : Filter.ALL;
  }

  private Filter compare(Expression left, Filter.Op op, Expression right) {
    if (isStreamName(left) && (op == Filter.Op.EQ || op == Filter.Op.NE)) {
      return text(right)
          .map(name -> name.equals(UTF8String.fromString(stream)) == (op == Filter.Op.EQ))
          .map(holds -> holds ? TRUE : FALSE)
          .orElse(Filter.ALL);
    }
    return column(left)
        .flatMap(column -> value(column, right).map(value -> Filter.compare(column, op, value)))
        .orElse(Filter.ALL);
  }

  private Filter startsWith(Expression left, Expression right) {
    return text(right)
        .flatMap(
            prefix ->
                isStreamName(left)
                    ? Optional.of(UTF8String.fromString(stream).startsWith(prefix) ? TRUE : FALSE)
                    : column(left).map(column -> Filter.startsWith(column, prefix.getBytes())))
        .orElse(Filter.ALL);
  }

  private boolean isStreamName(Expression side) {
    return side instanceof NamedReference name && columns.isStreamName(List.of(name.fieldNames()));
  }

  private Optional<Column> column(Expression side) {
    return side instanceof NamedReference name
        ? columns
            .filterColumn(List.of(name.fieldNames()))
            .filter(column -> column.type().children().isEmpty())
        : Optional.empty();
  }

  // A string type with any collation but the binary one does not equal this one.
  private static Optional<UTF8String> text(Expression side) {
    return side instanceof Literal<?> literal && DataTypes.StringType.equals(literal.dataType())
        ? Optional.ofNullable((UTF8String) literal.value())
        : Optional.empty();
  }

  /** Only a literal of the column's own type: 1 means one thing as a date and another as a time. */
  private static Optional<Object> value(Column column, Expression side) {
    if (!(side instanceof Literal<?> literal)
        || !SparkTypes.toSpark(column.type()).equals(literal.dataType())) {
      return Optional.empty();
    }
    return Optional.<Object>ofNullable(literal.value()).map(Filters::asStored);
  }

  private static Object asStored(Object value) {
    if (value instanceof Boolean flag) {
      return flag ? 1L : 0L;
    } else if (value instanceof Float || value instanceof Double) {
      return ((Number) value).doubleValue();
    } else if (value instanceof Number whole) {
      return whole.longValue();
    } else if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal();
    }
    return value instanceof UTF8String text ? text.getBytes() : value;
  }
}
