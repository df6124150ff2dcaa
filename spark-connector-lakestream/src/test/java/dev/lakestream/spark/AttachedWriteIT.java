package dev.lakestream.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.testing.UrsaCluster;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class AttachedWriteIT {
  @Test
  @Timeout(300)
  void aTopicIsWrittenOnlyWhenAtLeastOnceIsAskedFor() {
    try (UrsaCluster cluster = new UrsaCluster()) {
      cluster.createTopic("orders", "A".repeat(22), List.of(4L), Map.of());
      DataFrameWriter<Row> writer =
          Lake.SPARK
              .sql("SELECT 'a' AS value")
              .write()
              .format("lakestream")
              .options(cluster.options())
              .option("topic", "orders");

      Writes.assertRefusedEarly(writer::save, "attached", "'deliveryGuarantee' to 'at-least-once'");
      writer.option("deliveryGuarantee", "at-least-once").save();

      try (StreamCatalog catalog = Lakestream.open(cluster.options())) {
        assertThat(catalog.log(StreamId.parse("orders"), 0).read(0, 10))
            .extracting(record -> Writes.text(record.value()))
            .containsExactly("a");
      }
    }
  }
}
