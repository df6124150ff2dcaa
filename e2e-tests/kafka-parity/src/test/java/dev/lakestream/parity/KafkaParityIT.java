package dev.lakestream.parity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The same SQL gives the same rows on the Kafka connector, with a real broker, and on ours. */
class KafkaParityIT {
  private static KafkaBroker broker;

  @BeforeAll
  static void startBroker(@TempDir Path folder) throws Exception {
    broker = new KafkaBroker(folder);
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"records", "positions", "routing", "changelogs"})
  @Timeout(600)
  void givesTheSameRowsBeforeAndAfterCompaction(String name, @TempDir Path folder)
      throws Exception {
    Script script = Script.load(name);
    broker.createTopics(script.topics());
    Map<String, List<String>> expected = script.onKafka(broker.address()).run();

    try (Warehouse warehouse =
        Warehouse.open(WarehouseConfig.of(Map.of("warehouse", folder.toString())))) {
      warehouse.namespaces().create("shop", Map.of());
      script
          .topics()
          .forEach(
              (topic, partitions) ->
                  warehouse
                      .streams()
                      .create(
                          StreamId.parse(topic),
                          StreamSpec.of(
                              "bytes BYTES",
                              Map.of(
                                  "format",
                                  "raw",
                                  "partitions",
                                  partitions.toString(),
                                  "table.formats",
                                  "none"))));
      Map<String, List<String>> fromWal = script.onLakestream(folder).run();
      warehouse.streams().listAll().forEach(warehouse.materializer()::compactAll);
      Map<String, List<String>> fromParquet = script.onLakestream(folder).withoutWrites().run();

      assertThat(expected)
          .isNotEmpty()
          .allSatisfy(
              (query, rows) -> {
                assertThat(rows).as("Kafka's rows for %s", query).isNotEmpty();
                assertThat(fromWal.get(query)).as(query).isEqualTo(rows);
                assertThat(fromParquet.get(query)).as("once compacted, %s", query).isEqualTo(rows);
              });
    }
  }
}
