package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class BinaryFormatsTest {
  @Test
  void anAvroStreamHasDeclaredColumns() {
    sql(
        "CREATE TABLE lake.default.f_avro (id BIGINT, s STRING) TBLPROPERTIES ('format'='avro', 'partitions'='1')");
    assertRoundTrip("f_avro", 2, 14, 2, 2, 'a');
  }

  @Test
  void aProtobufStreamTakesItsColumnsFromItsSchema() {
    sql(
        "CREATE TABLE lake.default.f_proto TBLPROPERTIES ('format'='protobuf', 'partitions'='1', 'schema'='syntax = \"proto3\"; message M { uint32 id = 1; string s = 2; }')");
    assertRoundTrip("f_proto", 8, 7, 18, 1, 'a');
  }

  private static void assertRoundTrip(String stream, int... bytes) {
    sql("INSERT INTO lake.default." + stream + " VALUES (7, 'a')");
    assertThat(sql("SELECT id, s FROM lake.default." + stream)).containsExactly("7,a");
    assertThat(Lake.STREAMS.log(StreamId.parse(stream), 0).read(0, 1).get(0).value())
        .containsExactly(bytes);
  }
}
