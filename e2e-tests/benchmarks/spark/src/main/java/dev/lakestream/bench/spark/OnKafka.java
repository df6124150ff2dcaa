package dev.lakestream.bench.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.from_json;

import dev.lakestream.bench.KafkaTuning;
import dev.lakestream.bench.Orders;
import dev.lakestream.bench.Target;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Spark's Kafka source and {@code from_json}. */
public final class OnKafka extends SparkQueries {
  public OnKafka() throws IOException {}

  @Override
  Supplier<Dataset<Row>> declare(Target topic) {
    Map<String, String> options = new HashMap<>(Map.of("subscribe", topic.name()));
    KafkaTuning.consumer(topic)
        .forEach((key, value) -> options.put("kafka." + key, value.toString()));
    Column order =
        from_json(
            col("value").cast("string"),
            Orders.columns("TIMESTAMP_NTZ"),
            Map.of("timestampNTZFormat", "yyyy-MM-dd HH:mm:ss.SSS"));
    return () ->
        spark
            .read()
            .format("kafka")
            .options(options)
            .load()
            .select(order.as("parsed"))
            .select("parsed.*");
  }
}
