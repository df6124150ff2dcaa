package dev.lakestream.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.testing.UrsaCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AttachedIT {
  @Test
  void aTopicIsListedAndReadWithDeclaredColumnsButNotChanged(@TempDir Path checkpoint)
      throws Exception {
    try (UrsaCluster cluster = new UrsaCluster()) {
      cluster.createTopic("orders", "A".repeat(22), List.of(4L), Map.of());
      try (StreamCatalog catalog = Lakestream.open(cluster.options());
          StreamWriter writer = catalog.openWriter(StreamId.parse("orders"))) {
        Stream.of("{\"id\":1,\"amount\":2.5}", "{\"id\":\"x\"}", "{\"id\":3}")
            .forEach(value -> writer.write(Lake.message(value)).join());
      }
      Lake.SPARK.conf().set("spark.sql.catalog.ufk", LakestreamCatalog.class.getName());
      cluster
          .options()
          .forEach((key, value) -> Lake.SPARK.conf().set("spark.sql.catalog.ufk." + key, value));
      assertThat(Lake.sql("SHOW TABLES IN ufk.default")).containsExactly("default,orders,false");
      assertThat(Lake.sql("SELECT count(value) FROM ufk.default.orders")).containsExactly("3");
      Lake.assertRefused("DROP TABLE ufk.default.orders", "attached");

      DataFrameReader declared =
          Lake.SPARK
              .read()
              .format("lakestream")
              .options(cluster.options())
              .option("subscribe", "orders")
              .schema("id INT, amount DECIMAL(4,2)");
      assertThatThrownBy(() -> declared.load().count())
          .hasMessageContainingAll("offset 1", "id", "failOnBadRecords");
      assertThat(
              Lake.text(
                  declared
                      .option("failOnBadRecords", false)
                      .load()
                      .select("amount", "id", "_stream_offset")))
          .containsExactly("2.50,1,0", "null,3,2");

      assertThat(Lake.sql("SELECT count(*) FROM ufk.default.orders")).containsExactly("3");
      DataStreamReader stream =
          Lake.SPARK
              .readStream()
              .option("maxOffsetsPerTrigger", 2)
              .option("maxBytesPerTrigger", "1 MB");
      assertThat(
              Sources.drain(
                  stream.table("ufk.default.orders").select("_stream_offset"), checkpoint))
          .containsExactly(List.of("0", "1"), List.of("2"));
      assertThatThrownBy(
              () ->
                  Sources.open(
                      stream.option("cursor", "c").table("ufk.default.orders"), checkpoint))
          .hasMessageContainingAll("cursor", "attached");
    }
  }
}
