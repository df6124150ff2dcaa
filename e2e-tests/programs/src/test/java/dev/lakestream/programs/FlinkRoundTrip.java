package dev.lakestream.programs;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;

/** Copies an Avro file into a stream, compacts and reads it, all in the working folder. */
public final class FlinkRoundTrip {
  public static void main(String[] args) throws Exception {
    TableEnvironment flink = LoopbackFlink.batchSql();
    flink.executeSql("CREATE CATALOG lake WITH ('type' = 'lakestream', 'warehouse' = 'lake')");
    flink.executeSql("CREATE DATABASE lake.shop");
    flink.executeSql(
        "CREATE TABLE lake.shop.orders (id INT, item STRING)"
            + " WITH ('partitions' = '1', 'table.formats' = 'iceberg,delta')");
    flink.executeSql(
        "CREATE TABLE files (id INT, item STRING) WITH"
            + " ('connector' = 'filesystem', 'format' = 'avro', 'path' = '%s')"
                .formatted(Path.of("avro").toAbsolutePath()));
    flink.executeSql("INSERT INTO files VALUES (1, 'tea'), (2, 'rice')").await();
    flink.executeSql("INSERT INTO lake.shop.orders SELECT * FROM files").await();

    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(Map.of("warehouse", "lake")))) {
      var stream = warehouse.streams().load(StreamId.parse("shop.orders"));
      warehouse.materializer().compactAll(stream);
      // Delta then writes a checkpoint, and has only that to read the files from.
      warehouse.tables().open(stream).forEach(table -> table.expire(Long.MAX_VALUE));
      System.out.println(
          "Tables with data: "
              + warehouse.tables().open(stream).stream()
                  .filter(table -> table.fetchNamedObjects().toString().contains("/_data/"))
                  .count());
    }
    flink
        .executeSql("SELECT * FROM lake.shop.orders")
        .collect()
        .forEachRemaining(System.out::println);

    // Planning makes no connection.
    flink.executeSql(
        "CREATE TABLE topic (id INT, item STRING) WITH ('connector' = 'kafka', 'topic' = 'orders',"
            + " 'format' = 'avro', 'properties.bootstrap.servers' = 'unused')");
    flink.explainSql("INSERT INTO topic SELECT * FROM lake.shop.orders");
    System.out.println(
        "Avro " + org.apache.avro.Schema.class.getPackage().getImplementationVersion());
    System.out.println(org.apache.iceberg.IcebergBuild.fullVersion());
  }
}
