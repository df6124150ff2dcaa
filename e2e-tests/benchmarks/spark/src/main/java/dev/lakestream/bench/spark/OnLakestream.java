package dev.lakestream.bench.spark;

import dev.lakestream.bench.Target;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Lakestream's catalog, from its bundle. */
public final class OnLakestream extends SparkQueries {
  private int catalogs;

  public OnLakestream() throws IOException {}

  @Override
  Supplier<Dataset<Row>> declare(Target stream) {
    // Spark reads a catalog's options only once, so each warehouse needs a new name.
    catalogs++;
    String catalog = "lake" + catalogs;
    String prefix = "spark.sql.catalog." + catalog;
    spark.conf().set(prefix, "dev.lakestream.spark.LakestreamCatalog");
    stream.options().forEach((key, value) -> spark.conf().set(prefix + "." + key, value));
    return () -> spark.table(catalog + ".default." + stream.name());
  }
}
