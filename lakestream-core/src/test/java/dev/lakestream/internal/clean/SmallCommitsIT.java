package dev.lakestream.internal.clean;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.ObjectStore;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A slow stream with default options, committed each minute and maintained each quarter hour. */
@Timeout(900)
class SmallCommitsIT extends CleanTest {
  private static final int COMMITS = 1000;
  private static final int RECORDS_PER_COMMIT = 100;
  private static final String COLUMNS =
      "order_id STRING, customer BIGINT, product STRING, quantity INT, amount DECIMAL(12,2), status STRING";

  private record Counts(long dataFiles, long walObjects, long metadataObjects, long records) {}

  @Test
  void theWarehouseLevelsOffAndEndsAsOneCopyOfTheData() {
    stream = warehouse.create("orders", COLUMNS, "partitions", "1");
    Random random = new Random(1);
    List<String> all = new ArrayList<>();
    List<Counts> counts = new ArrayList<>();
    for (int commit = 1; commit <= COMMITS; commit++) {
      List<String> orders = Stream.generate(() -> order(random)).limit(RECORDS_PER_COMMIT).toList();
      all.addAll(orders);
      warehouse.write(stream, 0, orders.toArray(String[]::new));
      materializer().compactAll(stream);
      warehouse.clock.advance(Duration.ofMinutes(1));
      if (commit % 15 == 0) {
        maintain();
        counts.add(count());
      }
    }
    for (int quarter = 0; quarter < 16; quarter++) {
      warehouse.clock.advance(Duration.ofMinutes(15));
      maintain();
    }
    Counts idle = count();
    long stored = Stream.of("wal", "manifests", "tables").mapToLong(this::bytes).sum();
    long oneCopy = oneCopy(all);

    Counts halfway = counts.get(counts.size() / 2);
    Counts last = counts.get(counts.size() - 1);
    System.out.printf(
        "Halfway: %s%nAt the end: %s%nIdle: %s%n%d bytes stored, %d in one copy: %.3f times%n",
        halfway, last, idle, stored, oneCopy, (double) stored / oneCopy);
    assertThat((double) stored / oneCopy).isLessThanOrEqualTo(1.15);
    for (ToLongFunction<Counts> amount :
        List.<ToLongFunction<Counts>>of(
            Counts::dataFiles, Counts::walObjects, Counts::metadataObjects, Counts::records)) {
      assertThat(amount.applyAsLong(last))
          .isLessThanOrEqualTo(amount.applyAsLong(halfway) * 21 / 20 + 3);
    }
    assertThat(idle.walObjects()).isZero();
    assertThat(idle.dataFiles() + idle.metadataObjects()).isLessThan(30);
    assertThat(warehouse.values(stream, 0).equals(all)).isTrue();
    assertThat(warehouse.tableColumn("orders", "customer").size()).isEqualTo(all.size());
  }

  private static String order(Random random) {
    return "{\"order_id\":\"%s\",\"customer\":%d,\"product\":\"SKU-%d\",\"quantity\":%d,\"amount\":%s,\"status\":\"%s\"}"
        .formatted(
            new UUID(random.nextLong(), random.nextLong()),
            random.nextInt(1_000_000),
            random.nextInt(5000),
            1 + random.nextInt(9),
            BigDecimal.valueOf(random.nextInt(50_000), 2),
            List.of("placed", "paid", "shipped").get(random.nextInt(3)));
  }

  private void maintain() {
    materializer().mergeAll(stream);
    materializer().applyRetention(stream);
    clean();
  }

  private Counts count() {
    int files = dataFiles().size();
    return new Counts(
        files,
        keys("wal").size(),
        keys("tables").size() - files + keys("manifests").size(),
        recordPaths().size());
  }

  /** The size of the same records when they are written and compacted at once. */
  private long oneCopy(List<String> values) {
    StreamDescriptor copy =
        warehouse.create("copy", COLUMNS, "partitions", "1", "table.formats", "none");
    warehouse.write(copy, 0, values.toArray(String[]::new));
    materializer().compactAll(copy);
    assertThat(keys(copy.folder())).hasSize(1);
    return bytes(copy.folder());
  }

  private long bytes(String folder) {
    return warehouse.storage().objects().list(folder).stream()
        .mapToLong(ObjectStore.Listed::size)
        .sum();
  }
}
