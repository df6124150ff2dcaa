package dev.lakestream.internal.clean;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.plan.ScanPlanner;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.Race;
import dev.lakestream.testing.UnreliableMetadataStore;
import dev.lakestream.testing.Vectors;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class ConcurrentCleaningTest extends CleanTest {
  /** Values that encode back to their bytes, and values that do not. */
  private static String spelled(int id) {
    return id % 3 == 0 ? " { \"id\" : " + id + " }" : value(id);
  }

  @Test
  void twoCleanersOnAnUnreliableStoreDeleteAllGarbageAndNothingElse() throws Exception {
    create("table.formats", "none");
    List<Warehouse> cleaners =
        List.of(
            warehouse.throughMetadata(store -> new UnreliableMetadataStore(store, 1)),
            warehouse.throughMetadata(store -> new UnreliableMetadataStore(store, 2)));
    PreparedCommit pending = prepare(written++);
    for (int round = 1; round <= 24; round++) {
      if (round % 2 == 0) {
        warehouse.sound().transactions().commit(pending);
        write();
        pending = prepare(written++);
      }
      int now = round;
      Race.run(
          3,
          thread -> {
            if (thread < 2) {
              return clean(cleaners.get(thread));
            } else if (now % 5 == 0) {
              materializer().compactAll(stream);
              materializer().mergeAll(stream);
            }
            return null;
          });
      assertThat(warehouse.values(stream, 0)).hasSize(written - 1);
      warehouse.clock.advance(GRACE);
    }
    warehouse.sound().transactions().commit(pending);
    materializer().compactAll(stream);
    merge(warehouse.sound());
    cleaners.forEach(this::settle);

    assertStreamIsWhole();
    assertThat(keys("wal")).isEmpty();
    assertThat(dataFiles()).hasSize(1);
  }

  @Test
  void readersThatTailAndReplayDuringMergingAndCleaningSeeNoDifference() throws Exception {
    create();
    int rounds = 16;
    int total = rounds * 2;
    AtomicBoolean working = new AtomicBoolean(true);
    AtomicLong deleted = new AtomicLong();
    Race.run(
        4,
        thread -> {
          if (thread == 0) {
            try {
              for (int round = 0; round < rounds; round++) {
                warehouse.write(stream, 0, spelled(2 * round));
                warehouse.write(stream, 0, spelled(2 * round + 1));
                materializer().compactAll(stream);
                merge(warehouse.sound());
                deleted.addAndGet(clean().objects());
                warehouse.clock.advance(GRACE);
              }
            } finally {
              working.set(false);
            }
          } else if (thread == 1) {
            try (Reader reader = new Reader(0, LogIndex.UNBOUNDED)) {
              reader.readUntil(total, working::get);
            }
          } else {
            do {
              long end = warehouse.index(stream, 0).fetchEndOffset();
              try (Reader reader = new Reader(0, end)) {
                reader.readUntil(end, () -> true);
              }
            } while (working.get());
          }
          return thread;
        });

    assertThat(deleted.get()).isGreaterThan(total);
  }

  @Test
  void readersThatPlannedOrBeganBeforeTheirFilesWereDeletedSeeNoDifference() {
    create("table.formats", "none");
    for (int id = 0; id < 12; id++) {
      warehouse.write(stream, 0, spelled(id));
      if (id < 6) {
        materializer().compactAll(stream);
      }
    }
    List<String> old = Stream.concat(keys("wal").stream(), dataFiles().stream()).toList();
    List<ScanPlanner.Piece> planned =
        ScanPlanner.cut(warehouse.storage(), List.of(new LogSlice(stream, 0, 0, 12)), 1);
    try (Reader begun = new Reader(0, 12)) {
      begun.readUntil(1, () -> true);
      materializer().compactAll(stream);
      merge(warehouse.sound());
      settle();
      assertThat(keys("")).doesNotContainAnyElementsOf(old);

      begun.readUntil(12, () -> true);
    }
    assertThat(planned).hasSize(12);
    for (ScanPlanner.Piece piece : planned) {
      try (Reader reader = new Reader(piece.from(), piece.until())) {
        reader.readUntil(piece.until(), () -> true);
      }
    }
  }

  /** Reads a slice both typed and byte for byte, and checks each record against its offset. */
  private final class Reader implements AutoCloseable {
    private final StreamScanner<RecordBatch> records =
        StreamScanner.ofRecords(warehouse.storage(), TrimPolicy.FAIL, ScanListener.NONE);
    private final StreamScanner<RowBatch> rows =
        StreamScanner.ofRows(
            warehouse.storage(), stream.schema().columns(), TrimPolicy.FAIL, ScanListener.NONE);
    private long nextRecord;
    private long nextRow;

    Reader(long from, long until) {
      records.add("", new LogSlice(stream, 0, from, until));
      rows.add("", new LogSlice(stream, 0, from, until));
      nextRecord = from;
      nextRow = from;
    }

    void readUntil(long offset, BooleanSupplier moreMayCome) {
      while (Math.min(nextRecord, nextRow) < offset) {
        if (!moreMayCome.getAsBoolean()) {
          assertThat(warehouse.index(stream, 0).fetchEndOffset()).isEqualTo(offset);
        }
        if (nextRecord < offset) {
          checkRecords(records.tail());
        }
        if (nextRow < offset) {
          checkRows(rows.tail());
        }
      }
    }

    private void checkRecords(Fetched<RecordBatch> step) {
      for (int i = 0; step != null && step.batch() != null && i < step.batch().size(); i++) {
        assertThat(step.batch().offsets().get(i)).isEqualTo(nextRecord);
        assertThat(step.batch().values().copy(i))
            .asString(UTF_8)
            .isEqualTo(spelled((int) nextRecord++));
      }
    }

    private void checkRows(Fetched<RowBatch> step) {
      if (step != null && step.batch() != null) {
        Vectors.toJava(step.batch().rows())
            .forEach(row -> assertThat(row).isEqualTo(List.of(nextRow++)));
      }
    }

    @Override
    public void close() {
      records.close();
      rows.close();
    }
  }
}
