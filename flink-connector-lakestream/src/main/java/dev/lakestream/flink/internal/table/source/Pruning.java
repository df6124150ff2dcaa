package dev.lakestream.flink.internal.table.source;

import dev.lakestream.flink.internal.table.TableBinding;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;

/**
 * Says which stored columns the planner's conditions may prune by.
 *
 * @param projection the produced row's fields, as paths of positions from the physical columns down
 * @param metadata the keys of the fields that follow those
 */
record Pruning(TableBinding table, List<List<Integer>> projection, List<String> metadata) {
  private static final Map<String, Column> POSITIONS =
      Map.of(
          "partition", StreamColumns.PARTITION,
          "offset", StreamColumns.OFFSET,
          "timestamp", StreamColumns.TIMESTAMP);

  Filter translate(ResolvedExpression condition) {
    return new FilterTranslator(this::find, table.zone()).translate(condition);
  }

  /**
   * The condition to hand back for Flink to evaluate. The planner typed its TIME literals as
   * TIME(0) on the way here, and would cut their milliseconds off on the way back.
   */
  static ResolvedExpression handedBack(ResolvedExpression condition) {
    if (condition instanceof CallExpression call) {
      return call.replaceArgs(
          call.getResolvedChildren().stream().map(Pruning::handedBack).toList(),
          call.getOutputDataType());
    }
    if (condition instanceof ValueLiteralExpression literal
        && literal.getValueAs(Object.class).orElse(null) instanceof LocalTime time
        && time.get(ChronoField.NANO_OF_SECOND) != 0) {
      return new ValueLiteralExpression(time, DataTypes.TIME(3).notNull());
    }
    return condition;
  }

  private Optional<Column> find(List<Integer> inProduced) {
    int field = inProduced.get(0);
    if (field >= projection.size()) {
      return Optional.ofNullable(POSITIONS.get(metadata.get(field - projection.size())));
    }
    // One filter serves all the streams, so a column counts only if it has the same id in each.
    if (!(table.view() instanceof TableBinding.Typed typed) || table.hasPattern()) {
      return Optional.empty();
    }
    List<Integer> positions = new ArrayList<>(projection.get(field));
    positions.addAll(inProduced.subList(1, inProduced.size()));
    List<String> path = FieldPaths.names(typed.columns(), positions);
    List<Column> stored =
        table.streams().stream()
            .map(stream -> FieldPaths.find(stream.schema().userTableColumns(), path))
            .toList();
    Column first = stored.get(0);
    return Optional.of(first)
        .filter(column -> stored.stream().allMatch(other -> other.id() == column.id()));
  }
}
