package dev.lakestream.internal.read.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.testing.WarehouseTest;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BacklogTest extends WarehouseTest {
  @Test
  void sharesAreExactInProportionAndStarveNoPartition() {
    StreamDescriptor stream = warehouse.create("s", "id INT", "partitions", "1");
    Random random = new Random(7);
    for (int round = 0; round < 2000; round++) {
      List<LogSlice> backlog =
          random
              .ints(1 + random.nextInt(6), 0, 60)
              .mapToObj(bits -> new LogSlice(stream, 0, 5, 5 + random.nextLong(1L << bits)))
              .toList();
      long limit = 1 + random.nextLong(1L << random.nextInt(60));
      long total = Backlog.offsets(backlog);

      List<LogSlice> taken = Backlog.limitOffsets(backlog, limit);

      assertThat(Backlog.offsets(taken)).isEqualTo(Math.min(limit, total));
      for (int i = 0; i < backlog.size(); i++) {
        long wanted = backlog.get(i).until() - 5;
        long share = taken.get(i).until() - 5;
        double fair = wanted * Math.min(1, (double) limit / Math.max(1, total));
        assertThat(taken.get(i).from()).isEqualTo(5);
        assertThat(share).isBetween(limit >= backlog.size() ? Math.min(1, wanted) : 0, wanted);
        assertThat(Math.abs(share - fair)).isLessThan(backlog.size() + 1 + fair * 1e-9);
      }
    }
  }

  @Test
  void aByteLimitCutsInsideAnObjectAndAlwaysAdvances() {
    StreamDescriptor stream = warehouse.create("s", "id INT", "partitions", "2");
    String[] hundred = Collections.nCopies(100, "{\"id\":1}").toArray(String[]::new);
    warehouse.write(stream, 0, hundred);
    warehouse.write(stream, 0, hundred);
    long bytes = warehouse.indexRecords(stream, 0).get(1).key().cumulativeSize();
    List<LogSlice> backlog =
        List.of(new LogSlice(stream, 0, 50, 200), new LogSlice(stream, 1, 0, 0));

    for (int round = 0; round < 2; round++) {
      assertThat(ends(backlog, bytes)).containsExactly(200L, 0L);
      assertThat(ends(backlog, bytes / 2).get(0)).isBetween(145L, 155L);
      assertThat(ends(backlog, 1)).containsExactly(51L, 0L);
      warehouse.sound().materializer().compactAll(stream);
    }
  }

  private List<Long> ends(List<LogSlice> backlog, long bytes) {
    return Backlog.limitBytes(warehouse.storage(), backlog, bytes).stream()
        .map(LogSlice::until)
        .toList();
  }
}
