package dev.lakestream.spark.internal.scan;

import java.util.List;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.StructType;

/**
 * What Spark has told a batch scan of the query above it.
 *
 * @param predicates only for pruning: Spark still tests each row
 * @param limit no task need give more rows than this
 * @param counts how many count(*) columns to give in place of rows, or 0
 */
public record Pushdown(
    Projection<?> projection, List<Predicate> predicates, long limit, int counts) {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  public StructType schema() {
    return counts == 0 ? projection.schema() : CountReader.schema(counts);
  }
}
