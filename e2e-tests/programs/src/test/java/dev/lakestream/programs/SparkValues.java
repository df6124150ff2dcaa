package dev.lakestream.programs;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/** Writes and reads rows of any type with Spark's own conversions. */
public final class SparkValues implements Exchange.Engine {
  private final SparkSession spark =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", false)
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.sql.session.timeZone", "Africa/Monrovia")
          .config("spark.sql.datetime.java8API.enabled", true)
          .config("spark.sql.catalog.lake", "dev.lakestream.spark.LakestreamCatalog")
          .config("spark.sql.catalog.lake.warehouse", "lake")
          .config("spark.sql.defaultCatalog", "lake")
          .getOrCreate();

  public static void main(String[] args) throws Exception {
    SparkValues values = new SparkValues();
    try {
      new Exchange(Path.of("")).run("spark", values);
    } finally {
      values.spark.stop();
    }
  }

  @Override
  public void create(String stream, String columns) {
    spark.sql(
        "CREATE TABLE %s (%s) TBLPROPERTIES ('key.fields' = 'id')".formatted(stream, columns));
  }

  @Override
  public void write(String stream, List<?> rows) throws Exception {
    StructType type = spark.table(stream).schema();
    List<Row> converted = rows.stream().map(row -> (Row) toSpark(type, row)).toList();
    spark.createDataFrame(converted, type).writeTo(stream).append();
  }

  @Override
  public List<?> read(String stream) {
    return spark.table(stream).selectExpr("*", "_stream_partition").collectAsList().stream()
        .map(SparkValues::plain)
        .toList();
  }

  private static Object toSpark(DataType type, Object value) {
    if (value == null) {
      return null;
    } else if (type instanceof StructType struct) {
      Object[] fields = new Object[struct.size()];
      Arrays.setAll(fields, i -> toSpark(struct.fields()[i].dataType(), ((List<?>) value).get(i)));
      return RowFactory.create(fields);
    } else if (type instanceof ArrayType array) {
      return ((List<?>) value).stream().map(item -> toSpark(array.elementType(), item)).toList();
    } else if (type instanceof MapType entries) {
      Map<Object, Object> map = new HashMap<>();
      ((Map<?, ?>) value).forEach((k, v) -> map.put(k, toSpark(entries.valueType(), v)));
      return map;
    }
    return value;
  }

  private static Object plain(Object value) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.length()).mapToObj(i -> plain(row.get(i))).toList();
    } else if (value instanceof scala.collection.Map<?, ?> entries) {
      Map<Object, Object> map = new HashMap<>();
      CollectionConverters.asJava(entries).forEach((k, v) -> map.put(k, plain(v)));
      return map;
    } else if (value instanceof scala.collection.Seq<?> items) {
      return CollectionConverters.asJava(items).stream().map(SparkValues::plain).toList();
    }
    return value;
  }
}
