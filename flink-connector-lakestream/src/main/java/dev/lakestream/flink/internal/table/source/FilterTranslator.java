package dev.lakestream.flink.internal.table.source;

import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AND;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.CAST;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.EQUALS;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.GREATER_THAN;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NOT_NULL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NULL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LESS_THAN;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LIKE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.NOT;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.NOT_EQUALS;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.OR;

import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.filter.Filter.Op;
import dev.lakestream.internal.schema.Column;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.NestedFieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.FunctionDefinition;

/**
 * Turns the planner's conditions into filters that keep at least the rows which they keep.
 *
 * @param columns finds the stored column at a path of positions in the produced row. Positions,
 *     because the planner gives wrong names when it merges two scans of a table with metadata.
 */
record FilterTranslator(Function<List<Integer>, Optional<Column>> columns, ZoneId zone) {
  private static final Map<FunctionDefinition, Op> COMPARISONS =
      Map.of(
          EQUALS, Op.EQ,
          NOT_EQUALS, Op.NE,
          LESS_THAN, Op.LT,
          LESS_THAN_OR_EQUAL, Op.LE,
          GREATER_THAN, Op.GT,
          GREATER_THAN_OR_EQUAL, Op.GE);

  Filter translate(ResolvedExpression condition) {
    return translate(condition, false);
  }

  /** Negation goes down to the leaves, since a filter that keeps too much cannot be negated. */
  private Filter translate(ResolvedExpression condition, boolean negated) {
    if (!(condition instanceof CallExpression call)) {
      return compare(condition, Op.EQ, new ValueLiteralExpression(!negated));
    }
    FunctionDefinition function = call.getFunctionDefinition();
    List<ResolvedExpression> arguments = call.getResolvedChildren();
    if (function.equals(AND) || function.equals(OR)) {
      List<Filter> parts = arguments.stream().map(part -> translate(part, negated)).toList();
      return function.equals(AND) != negated ? Filter.and(parts) : Filter.or(parts);
    } else if (function.equals(NOT)) {
      return translate(arguments.get(0), !negated);
    } else if (function.equals(IS_NULL) || function.equals(IS_NOT_NULL)) {
      boolean wantsNull = function.equals(IS_NULL) != negated;
      return operand(arguments.get(0))
          .map(found -> wantsNull ? Filter.isNull(found.column()) : Filter.notNull(found.column()))
          .orElse(Filter.ALL);
    } else if (function.equals(LIKE) && !negated && arguments.size() == 2) {
      return arguments.get(1) instanceof ValueLiteralExpression pattern
          ? operand(arguments.get(0)).map(found -> found.like(pattern)).orElse(Filter.ALL)
          : Filter.ALL;
    }
    Op op = COMPARISONS.get(function);
    if (op == null) {
      return Filter.ALL;
    }
    Op wanted = negated ? opposite(op) : op;
    return arguments.get(0) instanceof ValueLiteralExpression
        ? compare(arguments.get(1), wanted.mirrored(), arguments.get(0))
        : compare(arguments.get(0), wanted, arguments.get(1));
  }

  private Filter compare(ResolvedExpression left, Op op, ResolvedExpression right) {
    return right instanceof ValueLiteralExpression literal
        ? operand(left).map(found -> found.compare(op, literal, zone)).orElse(Filter.ALL)
        : Filter.ALL;
  }

  private Optional<Operand> operand(ResolvedExpression expression) {
    if (expression instanceof FieldReferenceExpression field) {
      return columns.apply(List.of(field.getFieldIndex())).map(Operand::of);
    } else if (expression instanceof NestedFieldReferenceExpression field) {
      return columns
          .apply(Arrays.stream(field.getFieldIndices()).boxed().toList())
          .map(Operand::of);
    } else if (expression instanceof CallExpression call
        && call.getFunctionDefinition().equals(CAST)) {
      ResolvedExpression source = call.getResolvedChildren().get(0);
      return operand(source)
          .flatMap(
              found ->
                  found.cast(
                      source.getOutputDataType().getLogicalType(),
                      call.getOutputDataType().getLogicalType()));
    }
    return Optional.empty();
  }

  private static Op opposite(Op op) {
    return switch (op) {
      case EQ -> Op.NE;
      case NE -> Op.EQ;
      case LT -> Op.GE;
      case LE -> Op.GT;
      case GT -> Op.LE;
      case GE -> Op.LT;
    };
  }
}
