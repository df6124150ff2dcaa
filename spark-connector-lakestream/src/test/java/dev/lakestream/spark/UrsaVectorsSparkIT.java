package dev.lakestream.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.testing.UrsaCluster;
import dev.lakestream.testing.UrsaVectors;
import java.util.List;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class UrsaVectorsSparkIT {
  @Test
  void everyRecordReadsBackAtEveryStage() {
    UrsaVectors vectors = UrsaVectors.assumePresent();
    try (UrsaCluster cluster = new UrsaCluster()) {
      vectors.replay(
          cluster,
          stage -> {
            List<Row> rows =
                Lake.SPARK
                    .read()
                    .format("lakestream")
                    .options(cluster.options())
                    .option(
                        "subscribe",
                        String.join(
                            ",",
                            vectors.topics().keySet().stream()
                                .map(topic -> "default." + topic)
                                .toList()))
                    .option("includeHeaders", true)
                    .load()
                    .collectAsList();
            assertThat(rows.stream().map(UrsaVectorsSparkIT::line))
                .as(stage)
                .containsExactlyInAnyOrderElementsOf(vectors.expected());
          });
    }
  }

  private static String line(Row row) {
    List<Row> headers = row.isNullAt(7) ? List.of() : row.getList(7);
    return UrsaVectors.line(
        StreamId.parse(row.getString(2)).name(),
        row.getInt(3),
        row.getLong(4),
        row.getInstant(5).toEpochMilli(),
        row.getInt(6) == 1,
        row.getAs(0),
        row.getAs(1),
        headers.stream().map(header -> new Header(header.getString(0), header.getAs(1))).toList());
  }
}
