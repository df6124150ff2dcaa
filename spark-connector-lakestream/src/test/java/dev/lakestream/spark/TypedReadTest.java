package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.message;
import static dev.lakestream.spark.Lake.sql;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TypedReadTest {
  @Test
  void readsHistoryAndTail() {
    sql(
        "CREATE TABLE lake.default.basic (id BIGINT, s STRUCT<a: INT, b: STRING>) TBLPROPERTIES ('partitions'='1')");
    Lake.write("basic", message("{\"id\":1,\"s\":{\"a\":2,\"b\":\"x\"}}"));
    Lake.compact("basic");
    Lake.write("basic", message("{\"id\":2}"));
    assertThat(sql("SELECT id, s.b, _stream_offset FROM lake.default.basic"))
        .containsExactly("1,x,0", "2,null,1");
    assertThat(
            Lake.SPARK
                .read()
                .format("lakestream")
                .options(Lake.OPTIONS)
                .option("subscribe", "basic")
                .load()
                .count())
        .isEqualTo(2);
  }
}
