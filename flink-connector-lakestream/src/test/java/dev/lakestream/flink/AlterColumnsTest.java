package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class AlterColumnsTest extends LakeTest {
  @Test
  void oldAndNewRecordsReadAsTheNewColumns() {
    TableEnvironment tables = LocalFlink.lake(LocalFlink.batch(), lake.folder);
    run(
        tables,
        "CREATE TABLE t (id INT, gone STRING, twice AS id * 2, name STRING, place ROW<city STRING, zip INT, floors INT>)",
        "INSERT INTO t VALUES (1, 'x', 'Ann', ROW('Oslo', 150, 9))",
        "ALTER TABLE t DROP gone",
        "ALTER TABLE t RENAME name TO person",
        "ALTER TABLE t MODIFY (id BIGINT COMMENT 'wider', place ROW<town STRING, zip BIGINT, country STRING> FIRST)",
        "ALTER TABLE t ADD gone DOUBLE AFTER id",
        "INSERT INTO t SELECT ROW('Lima', 15001, 'PE'), 5000000000, 2.5, 'Bo'");

    for (int pass = 0; pass < 2; pass++) {
      assertThat(lines(tables, "SELECT * FROM t"))
          .containsExactlyInAnyOrder(
              "+I[+I[Oslo, 150, null], 1, null, 2, Ann]",
              "+I[+I[Lima, 15001, PE], 5000000000, 2.5, 10000000000, Bo]");
      lake.compact("t");
    }
    assertThat(failureOf(() -> run(tables, "ALTER TABLE t MODIFY id INT")))
        .contains("'id' from BIGINT to INT");
    assertThat(failureOf(() -> run(tables, "ALTER TABLE t ADD must INT NOT NULL")))
        .contains("'must' NOT NULL");
  }

  @Test
  void runningQueriesGoOnUnderTheColumnsThatTheyWerePlannedWith() throws Exception {
    TableEnvironment streaming = LocalFlink.lake(LocalFlink.streaming(), lake.folder);
    run(
        streaming,
        "CREATE TABLE feed (id INT) WITH ('partitions'='1', 'scan.topic-partition-discovery.interval'='100 ms')",
        "CREATE TABLE t (id INT, was INT) WITH ('partitions'='1')");
    String insert =
        "INSERT INTO t /*+ OPTIONS('sink.partition-discovery.interval'='1 ms', 'sink.shuffle-by-partition'='%s') */ SELECT id, %s FROM feed;";
    JobClient job =
        streaming
            .executeSql(
                "EXECUTE STATEMENT SET BEGIN "
                    + insert.formatted(false, "id + 10")
                    + insert.formatted(true, "id + 20")
                    + " END")
            .getJobClient()
            .orElseThrow();
    try {
      lake.writeIds("feed", 0, 1, 1);
      awaitRecords(job, 2);
      run(
          streaming,
          "ALTER TABLE t RENAME was TO renamed",
          "ALTER TABLE t MODIFY id BIGINT",
          "ALTER TABLE feed RENAME id TO n",
          "ALTER TABLE feed ADD id STRING",
          "ALTER TABLE feed SET ('partitions'='2')");
      lake.write("feed", List.of(TestLake.text("{\"n\":1,\"id\":\"another\"}").withPartition(1)));
      awaitRecords(job, 4);
    } finally {
      job.cancel().get();
    }

    assertThat(lines(LocalFlink.lake(LocalFlink.batch(), lake.folder), "SELECT id, renamed FROM t"))
        .containsExactlyInAnyOrder("+I[0, 10]", "+I[0, 20]", "+I[1, 11]", "+I[1, 21]");
  }

  private void awaitRecords(JobClient job, int count) throws Exception {
    while (lake.log("t", 0).read(0, count).size() < count) {
      assertThat(job.getJobStatus().get().isTerminalState()).isFalse();
      Thread.sleep(50);
    }
  }
}
