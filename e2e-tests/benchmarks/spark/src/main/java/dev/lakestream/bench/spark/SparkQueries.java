package dev.lakestream.bench.spark;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.sum;

import dev.lakestream.bench.Calls;
import dev.lakestream.bench.Target;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A session on two cores, and the queries that are the same on both stacks. */
abstract class SparkQueries implements Calls.Spark {
  final SparkSession spark;
  private @Nullable Supplier<Dataset<Row>> orders;

  SparkQueries() throws IOException {
    spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.log.level", "WARN")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.warehouse.dir", Files.createTempDirectory("spark").toString())
            .getOrCreate();
  }

  /** Gives the target's rows anew for each query, so that each is planned in full. */
  abstract Supplier<Dataset<Row>> declare(Target target);

  @Override
  public void open(Target target) {
    orders = declare(target);
  }

  @Override
  public Map<String, BigDecimal> sumAmountsByRegion() {
    Map<String, BigDecimal> sums = new TreeMap<>();
    for (Row row :
        requireNonNull(orders).get().groupBy("region").agg(sum("amount")).collectAsList()) {
      sums.merge(row.getString(0), row.getDecimal(1), BigDecimal::add);
    }
    return sums;
  }

  @Override
  public int planScan() {
    return requireNonNull(orders)
        .get()
        .select("region", "amount")
        .queryExecution()
        .toRdd()
        .getNumPartitions();
  }

  @Override
  public void release() {
    orders = null;
  }
}
