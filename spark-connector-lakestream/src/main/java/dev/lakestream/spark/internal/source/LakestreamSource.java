package dev.lakestream.spark.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.spark.internal.write.Refusals;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** What {@code format("lakestream")} finds, for reads and for writes. */
public final class LakestreamSource
    implements TableProvider, DataSourceRegister, CreatableRelationProvider {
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
    return new RecordTable(schema, options, false);
  }

  /** A schema that the user gives is that of the JSON in the records' values. */
  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  /**
   * A batch write. Users of the Kafka sink name no save mode, and Spark lets the default one
   * through only to this older interface.
   */
  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> options,
      Dataset<Row> rows) {
    if (mode == SaveMode.Overwrite) {
      throw Refusals.overwrite("a stream");
    } else if (mode == SaveMode.Ignore) {
      throw INVALID.error(
          "Cannot write to a stream in save mode ignore: the stream must exist, so nothing would be written. Use the mode append.");
    }
    rows.write()
        .format(Appending.class.getName())
        .options(options instanceof CaseInsensitiveMap<String> any ? any.originalMap() : options)
        .mode(SaveMode.Append)
        .save();
    return new BaseRelation() {
      @Override
      public SQLContext sqlContext() {
        return context;
      }

      @Override
      public StructType schema() {
        return rows.schema();
      }
    };
  }

  /** Carries out a batch write. Public because Spark makes it by reflection. */
  public static final class Appending implements TableProvider {
    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
      return FormatRead.rawSchema(options.asCaseSensitiveMap());
    }

    @Override
    public Table getTable(
        StructType schema, Transform[] partitioning, Map<String, String> options) {
      return new RecordTable(schema, options, true);
    }

    @Override
    public boolean supportsExternalMetadata() {
      return true;
    }
  }
}
