package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.Message;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.testing.StubRegistry;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class SchemaRegistryTest extends LakeTest {
  @Test
  void aTableHasItsSubjectsColumnsAndFramedValues() {
    try (StubRegistry registry = new StubRegistry()) {
      String id = "{'name':'id','type':'long'}";
      int first = registry.registerAvro("s-value", id);
      TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
      run(
          tables,
          "CREATE CATALOG lake WITH ('type'='lakestream', 'warehouse'='%s', 'schema-registry.url'='%s')"
              .formatted(lake.folder, registry.url()),
          "USE CATALOG lake",
          "CREATE TABLE s WITH ('subject'='auto', 'partitions'='1')",
          "ALTER TABLE s SET ('bad-records'='fail')",
          "INSERT INTO s VALUES (7)");
      int second = registry.registerAvro("s-value", id + ",{'name':'n','type':'int'}");
      try (StreamWriter writer = lake.catalog.openWriter(StreamId.parse("s"))) {
        var unused = writer.write(Message.of(StubRegistry.framed(second, 16, 2)));
      }

      assertThat(lake.log("s", 0).read(0, 1).get(0).value())
          .isEqualTo(StubRegistry.framed(first, 14));
      assertThat(lines(tables, "SELECT id FROM s")).containsExactly("+I[7]", "+I[8]");
      assertThat(lines(tables, "SELECT * FROM s")).containsExactly("+I[7, null]", "+I[8, 1]");
      assertThatThrownBy(() -> run(tables, "ALTER TABLE s ADD more INT"))
          .hasStackTraceContaining("Register a new version");
      tables.getCatalog("lake").orElseThrow().close();
    }
  }
}
