package dev.lakestream.internal.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.read.plan.RowCounts;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the index answers without a scan. */
class IndexQuestionsTest extends WarehouseTest {
  @Test
  void theEndAtATimeIsTheSameAfterCompaction() {
    StreamDescriptor stream = warehouse.create("s", "id INT", "partitions", "2");
    List<Long> times = new ArrayList<>(List.of(warehouse.storage().now()));
    for (int object = 0; object < 9; object++) {
      warehouse.clock.advance(Duration.ofSeconds(1));
      warehouse.write(stream, 0, "{}", "{}");
      times.add(warehouse.storage().now());
      if (object == 2 || object == 6) {
        warehouse.clock.advance(Duration.ofMillis(10));
        warehouse.sound().materializer().compactAll(stream);
      }
    }

    for (int i = 0; i < times.size(); i++) {
      assertThat(Offsets.asOf(warehouse.storage(), stream, times.get(i)))
          .containsExactly(2L * i, 0L);
    }
    TrimMarks.raise(warehouse.storage(), stream.log(0), 3);
    assertThat(Offsets.asOf(warehouse.storage(), stream, 0)).containsExactly(3L, 0L);
  }

  @Test
  void onlyWhatIsCertainIsCounted() {
    StreamDescriptor stream = warehouse.create("s", "id INT", "partitions", "1");
    warehouse.write(stream, 0, "{}", "{}", "{}");
    warehouse.sound().materializer().compactAll(stream);
    warehouse.write(stream, 0, "{}", "bad");
    warehouse.sound().materializer().compactAll(stream);
    warehouse.write(stream, 0, "{}", "bad");
    LogSlice slice = new LogSlice(stream, 0, 1, 7);

    assertThat(RowCounts.ofRecords(warehouse.storage(), List.of(slice)))
        .isEqualTo(new RowCounts.Count(6, List.of()));
    assertThat(RowCounts.ofRows(warehouse.storage(), List.of(slice)))
        .isEqualTo(new RowCounts.Count(2, List.of(slice.between(3, 7))));

    TrimMarks.raise(warehouse.storage(), stream.log(0), 2);
    assertThat(RowCounts.estimate(warehouse.storage(), stream)).isEqualTo(5);
    assertThat(RowCounts.ofRecords(warehouse.storage(), List.of(slice)))
        .isEqualTo(new RowCounts.Count(0, List.of(slice)));
  }

  @Test
  void aTimestampSearchGoesOnPastATrimmedMatch() {
    StreamDescriptor stream = warehouse.create("s", "id INT", "partitions", "3");
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      for (long[] object : new long[][] {{50, 10}, {20, 60}}) {
        for (long millis : object) {
          stream
              .logs()
              .forEach(log -> writer.append(log.partition(), millis, null, 0, null, 0, List.of()));
        }
        writer.flush();
      }
    }
    TrimMarks.raise(warehouse.storage(), stream.log(1), 1);

    assertThat(Offsets.findByTimestamp(warehouse.storage(), stream, Map.of(0, 40L, 1, 40L, 2, 61L)))
        .isEqualTo(Map.of(0, 0L, 1, 3L));
  }
}
