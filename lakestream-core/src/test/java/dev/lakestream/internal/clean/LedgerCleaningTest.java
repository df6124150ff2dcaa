package dev.lakestream.internal.clean;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Log;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.facade.WarehouseCatalog;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.ledger.LedgerObject;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.MemoryBookies;
import dev.lakestream.testing.TestWarehouse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** The latency profile's protocol, on ledgers in memory. */
class LedgerCleaningTest extends CleanTest {
  private static final Duration PAST_LIFETIME = Duration.ofMinutes(6);

  @Test
  void aLedgerStaysUntilAllOfItIsCompactedAndAGracePeriodHasPassed() {
    create("wal.profile", "latency");
    commitFiles(1);
    write();
    warehouse.clock.advance(PAST_LIFETIME);
    write();
    settle();
    assertThat(warehouse.bookies.ledgerIds()).hasSize(2);
    assertStreamIsWhole();

    materializer().compactAll(stream);
    clean();
    assertThat(warehouse.bookies.ledgerIds()).hasSize(2);
    settle();

    assertThat(warehouse.bookies.ledgerIds()).isEmpty();
    assertThat(keys("wal")).isEmpty();
    assertThat(recordPaths()).noneMatch(path -> path.contains("ledger"));
    assertThat(keys("manifests/cleaner")).noneMatch(key -> key.contains("ledgers"));
    assertStreamAndTableAreWhole();
  }

  @Test
  void aPreparedTransactionKeepsItsLedgerForAWeekAndCommitsOnce() {
    create("wal.profile", "latency");
    commitFiles(1);
    PreparedCommit commit = prepare(written++);
    assertThat(keys("wal")).allMatch(key -> key.endsWith("/manifest"));
    warehouse.clock.advance(Duration.ofDays(7));
    settle();

    warehouse.sound().transactions().commit(commit);
    warehouse.sound().transactions().commit(commit);
    settle();
    assertStreamIsWhole();

    materializer().compactAll(stream);
    settle();
    assertThat(warehouse.bookies.ledgerIds()).isEmpty();
    assertStreamAndTableAreWhole();
  }

  @Test
  void aStaleListOfTransactionsDeletesNothingThatIsPrepared() {
    create("wal.profile", "latency");
    commitFiles(1);
    Warehouse frozen = frozenAt("/lakestream/ledgers/");
    PreparedCommit commit = prepare(written++);

    settle(frozen);

    warehouse.sound().transactions().commit(commit);
    assertStreamIsWhole();
  }

  @Test
  void aStaleIndexDeletesNothingThatIsUncompacted() {
    create("wal.profile", "latency");
    commitFiles(1);
    warehouse.clock.advance(PAST_LIFETIME);
    Warehouse frozen = frozenAt("0");
    write();

    settle(frozen);

    assertStreamIsWhole();
  }

  @Test
  void aWriterThatSleepsUntilItsLedgerIsDeletedWritesAgain() {
    create("wal.profile", "latency");
    warehouse.bookies.afterAppend =
        () -> {
          warehouse.bookies.afterAppend = () -> {};
          settle();
          assertThat(warehouse.bookies.ledgerIds()).isEmpty();
        };

    write();

    assertStreamIsWhole();
  }

  @Test
  void anAppendWhoseAnswerIsLostCountsOnceAndLeavesNoGap() {
    create("wal.profile", "latency");
    AtomicInteger failures = new AtomicInteger(3);
    warehouse.bookies.afterAppend =
        () -> {
          if (failures.getAndDecrement() > 0) {
            throw MemoryBookies.outage();
          }
        };

    write();
    write();

    assertThat(warehouse.records(stream, 0))
        .extracting(StreamRecord::offset)
        .containsExactly(0L, 1L);
    settle();
    assertThat(warehouse.bookies.ledgerIds()).hasSize(1);
    assertStreamIsWhole();
  }

  @Test
  void manyTransactionsShareFewLedgers() {
    create("wal.profile", "latency");
    for (int i = 0; i < 130; i++) {
      warehouse.sound().transactions().commit(prepare(written++));
    }

    assertThat(warehouse.bookies.ledgerIds()).hasSize(2);
    assertStreamIsWhole();
  }

  @Test
  void aDroppedStreamsLedgersGo() {
    create("wal.profile", "latency");
    write();
    warehouse.sound().streams().drop(stream.id());

    settle();

    assertThat(warehouse.bookies.ledgerIds()).isEmpty();
    assertThat(recordPaths()).noneMatch(path -> path.contains("ledger"));
  }

  @Test
  void aRunningWriterFollowsChangesOfProfileWithNoGap() {
    create();
    Warehouse operator = warehouse.throughObjects(UnaryOperator.identity());
    StreamCatalog catalog = new WarehouseCatalog(operator);
    List<Runnable> changes =
        List.of(
            () -> catalog.setStreamOptions(stream.id(), Map.of()),
            () ->
                operator
                    .namespaces()
                    .updateProperties("default", old -> Map.of("wal.profile", "LATENCY")),
            () -> catalog.setStreamOptions(stream.id(), Map.of("wal.profile", "cost")),
            () -> catalog.setStreamOptions(stream.id(), Map.of("wal.profile", "latency")));

    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, null)) {
      for (Runnable change : changes) {
        change.run();
        warehouse.clock.advance(Duration.ofSeconds(15));
        TestWarehouse.append(writer, 0, value(written++));
        writer.flush();
      }
    }

    assertThat(warehouse.indexRecords(stream, 0))
        .extracting(record -> LedgerObject.at(record.location()).isPresent())
        .containsExactly(false, true, false, true);
    assertThat(warehouse.records(stream, 0))
        .extracting(StreamRecord::offset)
        .containsExactly(0L, 1L, 2L, 3L);
    materializer().compactAll(stream);
    settle();
    assertStreamAndTableAreWhole();
  }

  @Test
  void aReaderOfTheTailLearnsOfATrimWithinASecondAndDoesNotForgetIt() {
    create("wal.profile", "latency");
    write();
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofRecords(warehouse.storage(), TrimPolicy.FAIL, ScanListener.NONE)) {
      scanner.add("", new LogSlice(stream, 0, 0, LogIndex.UNBOUNDED));
      assertThat(scanner.poll().batch()).isNotNull();
      assertThat(scanner.poll()).isNull();
      write();
      Log log = warehouse.api().log(stream.id(), 0);
      log.trim(log.endOffset());
      warehouse.clock.advance(Duration.ofSeconds(1));

      assertFails(DATA_LOSS, scanner::poll, "it was trimmed");
      assertFails(DATA_LOSS, scanner::poll, "it was trimmed");
    }
  }
}
