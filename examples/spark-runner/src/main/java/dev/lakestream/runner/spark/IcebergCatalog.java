package dev.lakestream.runner.spark;

import dev.lakestream.internal.iceberg.IcebergCatalogs;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Iceberg's own Spark catalog, under any name in Spark. A JDBC catalog sees only the tables stored
 * with its name, which Iceberg would otherwise take from Spark.
 */
public final class IcebergCatalog extends SparkCatalog {
  @Override
  protected Catalog buildIcebergCatalog(String sparkName, CaseInsensitiveStringMap options) {
    return super.buildIcebergCatalog(IcebergCatalogs.NAME, options);
  }
}
