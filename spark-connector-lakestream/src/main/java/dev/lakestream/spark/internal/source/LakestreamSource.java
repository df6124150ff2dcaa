package dev.lakestream.spark.internal.source;

import java.util.Map;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** What {@code spark.read.format("lakestream")} finds. */
public final class LakestreamSource implements TableProvider, DataSourceRegister {
  @Override
  public String shortName() {
    return "lakestream";
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return FormatRead.rawSchema(options.asCaseSensitiveMap());
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return new RecordTable(schema, options);
  }

  /** A schema that the user gives is that of the JSON in the records' values. */
  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }
}
