package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.SPARK;
import static dev.lakestream.spark.Lake.assertRefused;
import static dev.lakestream.spark.Lake.message;
import static dev.lakestream.spark.Lake.scanOf;
import static dev.lakestream.spark.Lake.sql;
import static dev.lakestream.spark.Lake.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.Header;
import dev.lakestream.api.Message;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class TypedReadTest {
  @Test
  void scansAreColumnarAndPrunedAndLeaveOutDeadLetters() {
    Lake.create("mixed", "id BIGINT NOT NULL, s ROW<a INT, b STRING>, unused STRING", 1);
    Message[] records = {
      message("{\"id\":1, \"s\":{\"a\":2,\"b\":\"x\"}}")
          .withHeaders(List.of(new Header("h", new byte[] {1}))),
      message("{\"id\":\"one\"}"),
      Message.of("k".getBytes(UTF_8), null)
    };
    Lake.write("mixed", records);
    Lake.compact("mixed");
    Lake.write("mixed", records);

    Dataset<Row> query =
        SPARK.sql(
            "SELECT _stream_offset, s.b, id, _stream_tombstone, string(_stream_key), _stream_headers[0].key, _stream_raw IS NULL FROM lake.default.mixed");
    assertThat(text(query))
        .containsExactly(
            "0,x,1,false,null,h,false",
            "2,null,null,true,k,null,true",
            "3,x,1,false,null,h,false",
            "5,null,null,true,k,null,true");
    assertThat(scanOf(query).supportsColumnar()).isTrue();
    assertThat(scanOf(query).schema().catalogString())
        .contains("s:struct<b:string>")
        .doesNotContain("unused");
    assertThat(scanOf(query).longMetric("deadLetters").value()).isEqualTo(2);
    assertThat(query.queryExecution().toString()).doesNotContain(Lake.SECRET);
    assertThat(SPARK.table("lake.default.mixed").columns()).containsExactly("id", "s", "unused");

    Dataset<Row> count = SPARK.sql("SELECT count(*), 1 FROM lake.default.mixed");
    assertThat(text(count)).containsExactly("4,1");
    assertThat(sql("SELECT count(*) FROM lake.default.mixed WHERE id IS NULL"))
        .containsExactly("2");
  }

  @Test
  void viewsAndDataFramesSeeNewRecordsAndPartitions() {
    Lake.create("growing", "id INT", 1);
    Dataset<Row> table = SPARK.table("lake.default.growing");
    table.createOrReplaceTempView("growing_view");
    assertThat(table.count()).isZero();

    sql("ALTER TABLE lake.default.growing SET TBLPROPERTIES ('partitions' = '2')");
    Lake.write("growing", message("{\"id\":7}").withPartition(1));
    assertThat(table.count()).isEqualTo(1);
    assertThat(sql("SELECT * FROM growing_view")).containsExactly("7");

    sql("DROP TABLE lake.default.growing");
    Lake.create("growing", "id INT", 1);
    assertThatThrownBy(table::count).hasMessageContaining("growing");
  }

  @Test
  void tasksAreCutBySizeNotByPartition() {
    Lake.create("sized", "id INT", 2);
    for (int id = 0; id < 6; id++) {
      Lake.write("sized", message("{\"id\":" + id + "}").withPartition(id % 2));
    }
    Dataset<Row> packed = SPARK.table("lake.default.sized");
    assertThat(scanOf(packed).inputPartitions().size()).isEqualTo(1);
    assertThat(packed.queryExecution().optimizedPlan().stats().sizeInBytes().longValue())
        .isBetween(6L * 8, 6L * 1000);

    SparkSession small = SPARK.newSession();
    small.conf().set("spark.sql.files.maxPartitionBytes", "1");
    Dataset<Row> cut = small.table("lake.default.sized");
    assertThat(scanOf(cut).inputPartitions().size()).isEqualTo(6);
    assertThat(text(cut))
        .containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5")
        .containsExactlyInAnyOrderElementsOf(text(packed));
  }

  @Test
  void refusesWhatItWouldNotApply() {
    Lake.create("strict", "id INT", 1);
    assertRefused(
        "SELECT * FROM lake.default.strict WITH ('subscribe' = 'x')", "Unknown option 'subscribe'");
    assertRefused("SELECT * FROM lake.default.strict VERSION AS OF 1", "endingOffsets");
  }
}
