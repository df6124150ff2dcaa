package dev.lakestream.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.UrsaCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class AttachedSubjectsIT {
  @Test
  void aTopicIsReadWithItsSubjectsColumnsUntilARecordDoesNotFit() {
    try (UrsaCluster cluster = new UrsaCluster();
        StubRegistry registry = new StubRegistry()) {
      cluster.createTopic("orders", "A".repeat(22), List.of(4L), Map.of());
      int first = registry.registerAvro("orders-value", "{'name':'id','type':'int'}");
      registry.registerAvro("orders-value", "{'name':'n','aliases':['id'],'type':'long'}");
      String name = "spark.sql.catalog.topics";
      Lake.SPARK.conf().set(name, LakestreamCatalog.class.getName());
      Lake.SPARK.conf().set(name + ".schema-registry.url", registry.url());
      cluster.options().forEach((key, value) -> Lake.SPARK.conf().set(name + "." + key, value));
      String query = "SELECT n FROM topics.default.orders";

      try (StreamCatalog catalog = Lakestream.open(cluster.options());
          StreamWriter writer = catalog.openWriter(StreamId.parse("orders"))) {
        writer.write(Message.of(StubRegistry.framed(first, 14))).join();
        assertThat(Lake.sql(query)).containsExactly("7");

        writer.write(Lake.message("{}")).join();
        Lake.assertRefused(query, "offset 1", "framing");
      }
    }
  }
}
