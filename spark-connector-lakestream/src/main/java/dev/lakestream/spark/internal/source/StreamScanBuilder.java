package dev.lakestream.spark.internal.source;

import dev.lakestream.spark.internal.scan.Bound;
import dev.lakestream.spark.internal.scan.Filters;
import dev.lakestream.spark.internal.scan.Projection;
import dev.lakestream.spark.internal.scan.Pushdown;
import dev.lakestream.spark.internal.scan.QueryScope;
import dev.lakestream.spark.internal.scan.Read;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;

/**
 * Takes what Spark pushes down. Spark builds one for each batch query, and pushes nothing to a
 * streaming one.
 */
final class StreamScanBuilder
    implements SupportsPushDownRequiredColumns,
        SupportsPushDownV2Filters,
        SupportsPushDownLimit,
        SupportsPushDownAggregates {
  static final Set<TableCapability> CAPABILITIES =
      Set.of(TableCapability.BATCH_READ, TableCapability.MICRO_BATCH_READ);

  private final Read read;
  private final Bound streamingStart;
  private Projection<?> projection;
  private List<Predicate> predicates = List.of();
  private long limit = Pushdown.NO_LIMIT;
  private int counts;

  /**
   * @param streamingStart where a streaming read starts if its options do not say
   */
  StreamScanBuilder(Read read, Bound streamingStart) {
    this.read = read;
    this.streamingStart = streamingStart;
    this.projection = read.projection();
  }

  @Override
  public void pruneColumns(StructType required) {
    projection = read.projection().prunedTo(required);
  }

  /** Returns them all, for Spark to test on each row. */
  @Override
  public Predicate[] pushPredicates(Predicate[] offered) {
    if (read.options().pushesFilters()) {
      predicates =
          Arrays.stream(offered).filter(each -> Filters.prunes(each, read.projection())).toList();
    }
    return offered;
  }

  @Override
  public Predicate[] pushedPredicates() {
    return predicates.toArray(Predicate[]::new);
  }

  /** Spark offers a limit, or an aggregate, only where no filter stands between. */
  @Override
  public boolean pushLimit(int rows) {
    limit = Math.min(limit, rows);
    return true;
  }

  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    if (aggregation.groupByExpressions().length == 0
        && Arrays.stream(aggregation.aggregateExpressions()).allMatch(CountStar.class::isInstance)
        && read.projection().counter().isPresent()) {
      counts = aggregation.aggregateExpressions().length;
    }
    if (counts > 0) {
      pruneColumns(new StructType());
    }
    return counts > 0;
  }

  @Override
  public Scan build() {
    Optional<QueryScope> query = QueryScope.current();
    Pushdown pushdown = new Pushdown(projection, predicates, limit, counts);
    StreamScan scan =
        new StreamScan(read, pushdown, query.orElseGet(QueryScope::new), streamingStart);
    if (query.isPresent()) {
      // Only a batch scan is built by the optimiser. Later, its session may not be the active one.
      scan.toBatch();
    }
    return scan;
  }
}
