package dev.lakestream.bench;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;

/** Sums the amounts by region with Spark, over the streams that {@link FlinkCases} left. */
public final class SparkCases {
  private SparkCases() {}

  /** Takes the same arguments as {@link FlinkCases}. */
  public static void main(String[] args) throws Exception {
    int records = Integer.parseInt(args[1]);
    Map<String, BigDecimal> expected = Orders.amountsByRegion(records);
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.warehouse.dir", Path.of(args[0], "spark").toString())
            .config("spark.sql.catalog.lake", "dev.lakestream.spark.LakestreamCatalog")
            .config("spark.sql.catalog.lake.warehouse", Path.of(args[0], "warehouse").toString())
            .getOrCreate();
    try {
      Meter.measure(
          "Spark sum, WAL",
          records,
          run -> Meter.check("The sums", expected, sums(spark, FlinkCases.WAL_STREAM)));
      Meter.measure(
          "Spark sum, Parquet",
          records,
          run -> Meter.check("The sums", expected, sums(spark, "run" + run)));
    } finally {
      spark.stop();
    }
  }

  private static Map<String, BigDecimal> sums(SparkSession spark, String stream) {
    return spark
        .sql("SELECT region, sum(amount) FROM lake.default." + stream + " GROUP BY region")
        .collectAsList()
        .stream()
        .collect(Collectors.toMap(row -> row.getString(0), row -> row.getDecimal(1)));
  }
}
