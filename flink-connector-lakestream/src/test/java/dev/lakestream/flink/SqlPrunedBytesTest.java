package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Counts the bytes that the JVM reads from the warehouse's files, by its own flight recorder. */
@Timeout(600)
class SqlPrunedBytesTest extends SqlTest {
  private static final Instant MIDNIGHT = Instant.parse("2026-01-10T00:00:00Z");
  private static final int PER_HOUR = 360;
  private static final int PAYLOAD_BYTES = 3300;
  private static final long DAY_BYTES = 24L * PER_HOUR * PAYLOAD_BYTES;

  private final TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
  @TempDir Path recordings;

  @Test
  void anHourOfADayFetchesUnderATenthOfTheBytes() throws IOException {
    String columns = "seen TIMESTAMP(3), payload BYTES";
    lake.create("t", columns, Map.of("partitions", "1"));
    writeADay();
    run(
        tables,
        table("t", columns + ", ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp'", "'stream'='t'"));

    // The payloads are random, so no form of the day is smaller than they are.
    long least = DAY_BYTES / 24;
    long fromWal = fetchedForAnHourOf("ts");
    lake.compact("t");
    long byTimestamp = fetchedForAnHourOf("ts");
    long byColumn = fetchedForAnHourOf("seen");

    assertThat(List.of(fromWal, byTimestamp, byColumn))
        .allSatisfy(bytes -> assertThat(bytes).isBetween(least, DAY_BYTES / 10));
  }

  /** A WAL object for each twenty minutes. */
  private void writeADay() {
    Random random = new Random(1);
    byte[] payload = new byte[PAYLOAD_BYTES];
    List<Message> messages = new ArrayList<>();
    for (int i = 0; i < 24 * PER_HOUR; i++) {
      Instant time = MIDNIGHT.plusSeconds(i * 3600L / PER_HOUR);
      random.nextBytes(payload);
      String json =
          "{\"seen\":\"%s\",\"payload\":\"%s\"}"
              .formatted(
                  time.toString().replace('T', ' ').replace("Z", ""),
                  Base64.getEncoder().encodeToString(payload));
      messages.add(text(json).withTimestamp(time.toEpochMilli()));
      if (messages.size() == PER_HOUR / 3) {
        lake.write("t", messages);
        messages.clear();
      }
    }
  }

  private long fetchedForAnHourOf(String column) throws IOException {
    Path file = recordings.resolve("reads.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.FileRead").withoutThreshold().withoutStackTrace();
      recording.start();
      assertThat(
              lines(
                  tables,
                  "SELECT COUNT(payload) FROM t WHERE %1$s >= TIMESTAMP '2026-01-10 13:00:00' AND %1$s < TIMESTAMP '2026-01-10 14:00:00'"
                      .formatted(column)))
          .containsExactly("+I[" + PER_HOUR + "]");
      recording.dump(file);
    }
    return RecordingFile.readAllEvents(file).stream()
        .filter(read -> String.valueOf(read.getString("path")).startsWith(lake.folder + "/"))
        .mapToLong(read -> read.getLong("bytesRead"))
        .sum();
  }
}
