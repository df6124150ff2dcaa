package dev.lakestream.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.UrsaCluster;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class AttachedSubjectsIT {
  @Test
  void aTopicIsWrittenAndReadWithItsSubjectsColumns() {
    try (UrsaCluster cluster = new UrsaCluster();
        StubRegistry registry = new StubRegistry()) {
      cluster.createTopic("orders", "A".repeat(22), List.of(4L), Map.of());
      registry.registerAvro("orders-value", "{'name':'id','type':'int'}");
      registry.registerAvro("orders-value", "{'name':'n','aliases':['id'],'type':'long'}");
      Map<String, String> options = cluster.options();
      options.put("schema-registry.url", registry.url());
      TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());

      LocalFlink.run(
          tables,
          "CREATE CATALOG ufk WITH ('type' = 'lakestream', " + AttachedIT.sql(options) + ")",
          "INSERT INTO ufk.`default`.orders VALUES (7)");

      assertThat(LocalFlink.lines(tables, "SELECT n FROM ufk.`default`.orders"))
          .containsExactly("+I[7]");
      tables.getCatalog("ufk").orElseThrow().close();
    }
  }
}
