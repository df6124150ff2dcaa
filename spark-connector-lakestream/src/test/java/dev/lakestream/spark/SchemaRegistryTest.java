package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Message;
import dev.lakestream.api.StreamId;
import dev.lakestream.testing.StubRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class SchemaRegistryTest {
  @Test
  void aTableHasItsSubjectsColumnsAndFramedValues() {
    try (StubRegistry registry = new StubRegistry()) {
      String message = "syntax = \"proto3\"; message M { int64 id = 1; %s }";
      int first = registry.register("r_proto-value", "PROTOBUF", message.formatted(""));
      String catalog = "spark.sql.catalog.registered";
      Lake.SPARK.conf().set(catalog, LakestreamCatalog.class.getName());
      Lake.SPARK.conf().set(catalog + ".warehouse", Lake.FOLDER.toString());
      Lake.SPARK.conf().set(catalog + ".schema-registry.url", registry.url());
      String table = "registered.default.r_proto";

      sql("CREATE TABLE " + table + " TBLPROPERTIES ('subject'='auto', 'partitions'='1')");
      sql("INSERT INTO " + table + " VALUES (7)");
      int second =
          registry.register("r_proto-value", "PROTOBUF", message.formatted("int32 n = 2;"));
      Lake.write("r_proto", Message.of(StubRegistry.framed(second, 0, 8, 8, 16, 1)));

      assertThat(Lake.STREAMS.log(StreamId.parse("r_proto"), 0).read(0, 1).get(0).value())
          .isEqualTo(StubRegistry.framed(first, 0, 8, 7));
      assertThat(sql("SELECT id FROM " + table)).containsExactly("7", "8");
      assertThat(sql("SELECT * FROM " + table)).containsExactly("7,null", "8,1");
      Lake.assertRefused("ALTER TABLE " + table + " ADD COLUMN more INT", "Register a new version");
    }
  }
}
