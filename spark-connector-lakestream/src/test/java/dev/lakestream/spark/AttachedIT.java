package dev.lakestream.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.testing.UrsaCluster;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.junit.jupiter.api.Test;

class AttachedIT {
  @Test
  void aTopicIsListedAndReadWithDeclaredColumnsButNotChanged() {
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
    }
  }
}
