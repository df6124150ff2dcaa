package dev.lakestream.bench.flink;

import static java.util.Objects.requireNonNull;

import dev.lakestream.bench.Calls;
import dev.lakestream.bench.KafkaTuning;
import dev.lakestream.bench.Orders;
import dev.lakestream.bench.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.jspecify.annotations.Nullable;

/** The jobs on Flink's Kafka connector and JSON format, and Iceberg's own sink. */
public final class OnKafka extends FlinkJobs implements Calls.KafkaFlink {
  private @Nullable TableEnvironment streaming;

  public OnKafka() throws Exception {}

  @Override
  Sink<byte[]> exactlyOnceSink(Target topic) {
    return KafkaSink.<byte[]>builder()
        .setKafkaProducerConfig(KafkaTuning.producer(topic))
        // Flink's default of an hour is more than a broker allows.
        .setProperty("transaction.timeout.ms", "600000")
        .setRecordSerializer(valuesTo(topic))
        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .setTransactionalIdPrefix(topic.name())
        .build();
  }

  /** Not tuned for throughput, which would cost it time. Nor is {@link #endlessSource}. */
  @Override
  Sink<byte[]> atLeastOnceSink(Target topic) {
    return KafkaSink.<byte[]>builder()
        .setKafkaProducerConfig(untuned(topic))
        .setRecordSerializer(valuesTo(topic))
        .setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
        .build();
  }

  @Override
  Source<byte[], ?, ?> endlessSource(Target topic) {
    return source(topic, untuned(topic)).build();
  }

  @Override
  Source<byte[], ?, ?> boundedSource(Target topic) {
    return source(topic, KafkaTuning.consumer(topic))
        .setBounded(OffsetsInitializer.latest())
        .build();
  }

  @Override
  String declare(TableEnvironment sql, Target topic) {
    Map<String, String> options =
        new HashMap<>(
            Map.of(
                "connector",
                "kafka",
                "topic",
                topic.name(),
                "format",
                "json",
                "scan.startup.mode",
                "earliest-offset",
                "scan.bounded.mode",
                "latest-offset"));
    KafkaTuning.consumer(topic)
        .forEach((key, value) -> options.put("properties." + key, value.toString()));
    sql.executeSql(
        "CREATE TABLE orders (" + Orders.columns("TIMESTAMP(3)") + ")" + withClause(options));
    return "orders";
  }

  @Override
  public String createTable(Target topic, boolean upserts) throws IOException {
    Path warehouse = Files.createTempDirectory("iceberg");
    TableEnvironment sql =
        StreamTableEnvironment.create(
            cluster.attached().enableCheckpointing(MATERIALIZE_CHECKPOINT_MILLIS));
    declare(sql, topic);
    sql.executeSql(
        "CREATE CATALOG lake"
            + withClause(
                Map.of(
                    "type",
                    "iceberg",
                    "catalog-type",
                    "hadoop",
                    "warehouse",
                    warehouse.toUri().toString())));
    sql.executeSql("CREATE DATABASE lake.shop");
    sql.executeSql(
        "CREATE TABLE lake.shop.orders ("
            + Orders.columns("TIMESTAMP(6)")
            + (upserts ? ", PRIMARY KEY (customer_id) NOT ENFORCED)" : ")")
            + withClause(
                Map.of(
                    "write.parquet.compression-codec",
                    "zstd",
                    "write.upsert.enabled",
                    Boolean.toString(upserts))));
    streaming = sql;
    return warehouse.resolve("shop").resolve("orders").toString();
  }

  @Override
  public void materialize(Target topic) throws Exception {
    requireNonNull(streaming)
        .executeSql("INSERT INTO lake.shop.orders SELECT * FROM orders")
        .await();
  }

  private static KafkaRecordSerializationSchema<byte[]> valuesTo(Target topic) {
    return KafkaRecordSerializationSchema.builder()
        .setTopic(topic.name())
        .setValueSerializationSchema(new Bytes())
        .build();
  }

  private static KafkaSourceBuilder<byte[]> source(Target topic, Properties settings) {
    return KafkaSource.<byte[]>builder()
        .setProperties(settings)
        .setTopics(topic.name())
        .setStartingOffsets(OffsetsInitializer.earliest())
        .setValueOnlyDeserializer(new Bytes());
  }

  private static Properties untuned(Target topic) {
    Properties settings = new Properties();
    settings.putAll(topic.options());
    return settings;
  }
}
