package dev.lakestream.runner.spark;

import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.store.cloud.Cloud;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.runner.Result;
import dev.lakestream.runner.ResultPrinter;
import dev.lakestream.runner.SqlSession;
import dev.lakestream.runner.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.command.SetCommand;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Spark SQL in this process, with the streams as {@code lake} and their tables as {@code iceberg}
 * and {@code delta}.
 */
final class EmbeddedSpark implements SqlSession {
  private static final String LOOPBACK = "127.0.0.1";

  private final Warehouse warehouse;
  private final SparkSession spark;

  EmbeddedSpark(WarehouseConfig config) {
    // First, so that bad options fail fast and Iceberg's catalog finds its folder.
    warehouse = Warehouse.open(config);
    // It starts with the system properties named spark.*, which setIfMissing lets win.
    SparkConf conf =
        new SparkConf()
            .setAppName("lakestream")
            .setIfMissing("spark.master", "local[*]")
            .setIfMissing("spark.driver.host", LOOPBACK)
            .setIfMissing("spark.driver.bindAddress", LOOPBACK)
            .setIfMissing("spark.ui.enabled", "false")
            .setIfMissing(
                "spark.sql.shuffle.partitions",
                Integer.toString(Runtime.getRuntime().availableProcessors()))
            // Spark's default is in the current folder.
            .setIfMissing(
                "spark.sql.warehouse.dir",
                Path.of(System.getProperty("java.io.tmpdir"), "spark-warehouse").toUri().toString())
            // Spark's own pattern lacks the last two of these.
            .setIfMissing(
                "spark.redaction.regex",
                "(?i)secret|password|token|access.?key|credential|account.key")
            .set("spark.sql.datetime.java8API.enabled", "true")
            .set("spark.sql.defaultCatalog", CATALOG);
    addCatalog(conf, CATALOG, "dev.lakestream.spark.LakestreamCatalog", config.toOptions());
    Map<String, String> iceberg = new HashMap<>(config.icebergProperties());
    // A script should see what is committed while it runs.
    iceberg.putIfAbsent("cache-enabled", "false");
    if (Cloud.of(config.toString()).isPresent()) {
      IcebergCatalogs.lendStore(warehouse.storage(), iceberg);
    }
    addCatalog(conf, "iceberg", IcebergCatalog.class.getName(), iceberg);
    conf.set("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .set("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        // Delta would read its log in 50 tasks, and list a table's folder in 10,000.
        .setIfMissing("spark.sql.sources.parallelPartitionDiscovery.parallelism", "2")
        .setIfMissing("spark.databricks.delta.snapshotPartitions", "2");
    addCatalog(conf, "delta", DeltaTablesCatalog.class.getName(), config.toOptions());
    spark = SparkSession.builder().config(conf).getOrCreate();
  }

  private static void addCatalog(
      SparkConf conf, String name, String className, Map<String, String> options) {
    String prefix = "spark.sql.catalog." + name;
    conf.set(prefix, className);
    options.forEach((key, value) -> conf.set(prefix + "." + key, value));
  }

  @Override
  public void execute(String statement, ResultPrinter printer) throws IOException {
    // Spark runs a command here and now; a query runs as its rows are fetched.
    Dataset<Row> result = spark.sql(statement);
    if (!result.schema().isEmpty() && !isAssignment(result)) {
      printer.print(
          new Result(
              List.of(result.columns()),
              Result.converting(
                  result.toLocalIterator(), row -> new Result.Row(Result.INSERT, values(row))),
              false));
    }
  }

  /** SET key=value echoes its setting, which is no result. */
  private static boolean isAssignment(Dataset<Row> result) {
    return result.queryExecution().analyzed() instanceof SetCommand set
        && set.kv().isDefined()
        && set.kv().get()._2().isDefined();
  }

  private static List<@Nullable Object> values(Row row) {
    return IntStream.range(0, row.length()).mapToObj(i -> plain(row.get(i))).toList();
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Row row) {
      return Values.struct(List.of(row.schema().fieldNames()), values(row));
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      return Values.map(CollectionConverters.asJava(map), EmbeddedSpark::plain);
    } else if (value instanceof scala.collection.Seq<?> elements) {
      return CollectionConverters.asJava(elements).stream().map(EmbeddedSpark::plain).toList();
    }
    return value;
  }

  @Override
  public void close() {
    try {
      spark.stop();
    } finally {
      warehouse.close();
    }
  }
}
