package dev.lakestream.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.testing.servers.BookKeeperCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's example of the latency profile, with both engines, the job and a real bookie. */
class LatencyProfileIT {
  @Test
  void bothEnginesWriteAndReadLedgersAndTheJobCompactsThem(@TempDir Path folder) throws Exception {
    String page = Files.readString(Command.PROJECT.resolve("docs/low-latency.md"));
    String example = page.split("```sql\n", -1)[1].split("```", -1)[0];
    Path data = Files.createDirectory(folder.resolve("bookies"));
    try (BookKeeperCluster bookies =
        new BookKeeperCluster(data, 1, BookKeeperCluster.QUICK_START, Map.of())) {
      Launcher launcher =
          new Launcher(
              folder,
              Map.of(
                  "bookkeeper.uri",
                  bookies.uri(),
                  "bookkeeper.write-quorum",
                  "1",
                  "bookkeeper.ack-quorum",
                  "1"));

      launcher.sql("flink", example + "INSERT INTO trading.ticks VALUES ('C', 4.00);").succeeded();
      launcher.run("materialize", "--once").succeeded();
      String out =
          launcher
              .sql(
                  "spark",
                  """
                  ALTER TABLE lake.trading.ticks UNSET TBLPROPERTIES ('wal.profile');
                  INSERT INTO lake.trading.ticks VALUES ('D', 8.00);
                  SELECT 'table' AS source, CAST(sum(price) AS INT) AS total FROM iceberg.trading.ticks;
                  SELECT 'stream' AS source, CAST(sum(price) AS INT) AS total FROM lake.trading.ticks;
                  """)
              .succeeded()
              .out();

      assertThat(out.lines())
          .containsExactly(
              "{\"source\":\"table\",\"total\":7}", "{\"source\":\"stream\",\"total\":15}");
      try (Stream<Path> wal = Files.walk(folder.resolve("warehouse/wal"))) {
        // Only what was written on the cost profile, and the transactions' manifests.
        assertThat(wal.filter(Files::isRegularFile).filter(file -> !file.endsWith("manifest")))
            .hasSize(1);
      }
    }
  }
}
