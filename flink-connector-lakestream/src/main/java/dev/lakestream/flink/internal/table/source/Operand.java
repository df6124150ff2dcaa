package dev.lakestream.flink.internal.table.source;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getLength;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.filter.Filter.Op;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.zone.ZoneOffsetTransition;
import java.util.Optional;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * A stored column as a condition sees it: as it is, or through casts that keep its values' order.
 * Where Flink's comparison might differ from that of the stored values, the filter keeps all.
 *
 * @param zoned whether a cast moved it between TIMESTAMP and TIMESTAMP_LTZ
 */
record Operand(Column column, boolean zoned) {
  /** Further than this from a change of the clocks, wall time and instants are in one order. */
  private static final Duration CLOCK_CHANGE_MARGIN = Duration.ofDays(2);

  static Operand of(Column column) {
    return new Operand(column, false);
  }

  /** Empty if the cast may lose something. */
  Optional<Operand> cast(LogicalType from, LogicalType to) {
    if (from.is(LogicalTypeFamily.TIMESTAMP) && to.is(LogicalTypeFamily.TIMESTAMP)) {
      return Optional.of(new Operand(column, zoned || from.getTypeRoot() != to.getTypeRoot()))
          .filter(cast -> getPrecision(to) >= getPrecision(from));
    }
    return Optional.of(this).filter(cast -> widens(from, to));
  }

  private static boolean widens(LogicalType from, LogicalType to) {
    if (from.is(LogicalTypeFamily.EXACT_NUMERIC) && to.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      // A DECIMAL of as many digits as an integer type has holds more than that type.
      return (to.is(LogicalTypeRoot.DECIMAL) || !from.is(LogicalTypeRoot.DECIMAL))
          && getScale(to) >= getScale(from)
          && getPrecision(to) - getScale(to) >= getPrecision(from) - getScale(from);
    }
    return (from.is(LogicalTypeRoot.FLOAT) && to.is(LogicalTypeRoot.DOUBLE))
        || (from.is(LogicalTypeFamily.CHARACTER_STRING)
            && to.is(LogicalTypeRoot.VARCHAR)
            && getLength(to) == VarCharType.MAX_LENGTH);
  }

  Filter compare(Op op, ValueLiteralExpression literal, ZoneId zone) {
    Object value = literal.getValueAs(Object.class).orElse(null);
    boolean ranged = op != Op.EQ && op != Op.NE;
    Optional<?> stored =
        switch (column.type().kind()) {
          case BOOLEAN -> as(Boolean.class, value).map(flag -> flag ? 1L : 0L);
          case TINYINT, SMALLINT, INT, BIGINT ->
              exact(value)
                  .filter(number -> number.compareTo(BigDecimal.valueOf(number.longValue())) == 0)
                  .map(BigDecimal::longValue);
          case DECIMAL -> exact(value);
          case FLOAT, DOUBLE -> as(Number.class, value).map(Number::doubleValue);
          case DATE -> as(LocalDate.class, value).map(LocalDate::toEpochDay);
          // Flink's planner may cut a TIME to seconds.
          case TIME ->
              as(LocalTime.class, value)
                  .filter(time -> time.get(ChronoField.NANO_OF_SECOND) == 0)
                  .map(time -> time.toNanoOfDay() / 1000);
          case TIMESTAMP, TIMESTAMP_LTZ -> micros(value, zone);
          // Flink orders some strings by UTF-16, which agrees with UTF-8 against an ASCII bound.
          case STRING ->
              as(String.class, value)
                  .filter(text -> (ranged ? US_ASCII : UTF_8).newEncoder().canEncode(text))
                  .map(text -> text.getBytes(UTF_8));
          case BYTES -> as(byte[].class, value).filter(bytes -> !ranged);
          case ROW, ARRAY, MAP -> Optional.empty();
        };
    return stored
        .map(
            bound ->
                bound instanceof Double real ? near(op, real) : Filter.compare(column, op, bound))
        .orElse(Filter.ALL);
  }

  /** For a pattern that is plain text and then a final {@code %}. */
  Filter like(ValueLiteralExpression pattern) {
    return pattern
        .getValueAs(String.class)
        .filter(text -> column.type().kind() == Kind.STRING && text.matches("[^%_\\\\]+%"))
        .filter(text -> UTF_8.newEncoder().canEncode(text))
        .map(
            text -> Filter.startsWith(column, text.substring(0, text.length() - 1).getBytes(UTF_8)))
        .orElse(Filter.ALL);
  }

  /** How Flink rounds the bound depends on both types, so this leaves room for any rounding. */
  private Filter near(Op op, double bound) {
    double room = 2.0 * Math.ulp((float) bound);
    Filter notBelow = Filter.compare(column, Op.GE, bound - room);
    Filter notAbove = Filter.compare(column, Op.LE, bound + room);
    return switch (op) {
      case EQ -> Filter.and(notBelow, notAbove);
      case NE -> Filter.ALL;
      case LT, LE -> notAbove;
      case GT, GE -> notBelow;
    };
  }

  /** The literal as the column holds it: an instant, or wall time counted as if it were UTC. */
  private Optional<Long> micros(@Nullable Object literal, ZoneId zone) {
    boolean storesInstants = column.type().kind() == Kind.TIMESTAMP_LTZ;
    Instant instant;
    Instant stored;
    if (literal instanceof Instant given) {
      instant = given;
      stored =
          storesInstants ? given : LocalDateTime.ofInstant(given, zone).toInstant(ZoneOffset.UTC);
    } else if (literal instanceof LocalDateTime given) {
      instant = given.atZone(zone).toInstant();
      stored = storesInstants ? instant : given.toInstant(ZoneOffset.UTC);
    } else {
      return Optional.empty();
    }
    boolean converted = zoned || storesInstants != (literal instanceof Instant);
    if (stored.getNano() % 1000 != 0 || (converted && isNearClockChange(instant, zone))) {
      return Optional.empty();
    }
    return Optional.of(stored.getEpochSecond() * 1_000_000 + stored.getNano() / 1000);
  }

  private static boolean isNearClockChange(Instant instant, ZoneId zone) {
    ZoneOffsetTransition next = zone.getRules().nextTransition(instant.minus(CLOCK_CHANGE_MARGIN));
    return next != null && next.getInstant().isBefore(instant.plus(CLOCK_CHANGE_MARGIN));
  }

  /** Flink compares with a FLOAT or DOUBLE by rounding the column. */
  private static Optional<BigDecimal> exact(@Nullable Object literal) {
    return as(Number.class, literal)
        .filter(number -> !(number instanceof Double || number instanceof Float))
        .map(number -> new BigDecimal(number.toString()));
  }

  private static <T> Optional<T> as(Class<T> type, @Nullable Object literal) {
    return Optional.ofNullable(literal).filter(type::isInstance).map(type::cast);
  }
}
