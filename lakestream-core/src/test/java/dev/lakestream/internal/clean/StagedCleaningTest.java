package dev.lakestream.internal.clean;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.transaction.LeasedWrite;
import dev.lakestream.internal.transaction.LeasedWriter;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedOutput;
import dev.lakestream.internal.transaction.StagedWork;
import dev.lakestream.internal.transaction.Transactions;
import dev.lakestream.internal.transaction.WriteRemains;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.LaggingMetadataStore;
import dev.lakestream.testing.TestWarehouse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StagedCleaningTest extends CleanTest {
  @BeforeEach
  void createStream() {
    create("table.formats", "none");
  }

  private Transactions transactions() {
    return warehouse.sound().transactions();
  }

  @Test
  void aPreparedTransactionCommitsAfterAMonthOfCleaning() {
    PreparedCommit commit = prepare(30);
    for (int day = 0; day < 30; day++) {
      commitFiles(1);
      materializer().mergeAll(stream);
      materializer().applyRetention(stream);
      transactions().finishAbandoned(stream.ref());
      clean();
      warehouse.clock.advance(Duration.ofDays(1));
    }
    assertThat(keys("manifests/cleaner")).noneMatch(key -> key.endsWith("staged"));
    transactions().commit(commit);
    written++;
    settle();
    assertStreamIsWhole();

    materializer().compactAll(stream);
    settle();
    transactions().commit(commit);
    assertThat(keys("wal")).isEmpty();
    assertStreamIsWhole();
  }

  @Test
  void aStaleListOfTransactionsCostsNoObject() {
    prepare(100);
    Warehouse stale = frozenAt("/lakestream/staging/");
    PreparedCommit commit = prepare(written++);
    settle(stale);

    transactions().commit(commit);
    assertStreamIsWhole();
  }

  @Test
  void aStaleScanOfTheIndexCostsNoCommittedObject() {
    PreparedCommit commit = prepare(written++);
    Warehouse stale = frozenAt("0");
    transactions().commit(commit);
    settle(stale);

    assertStreamIsWhole();
  }

  @Test
  void anAbortedTransactionLosesItsObjectsAndKeepsItsTombstone() {
    PreparedCommit commit = prepare(0);
    StagedWork work = new StagedWork(warehouse.storage(), stream.ref());
    assertThat(work.abort(work.list())).hasSize(1);
    settle();

    assertThat(keys("wal")).isEmpty();
    assertFails(
        LakestreamException.Kind.DATA_LOSS, () -> transactions().commit(commit), "abort_staging");
  }

  @Test
  void aDecisionKeepsItsManifestAndARivalsGoes() {
    UUID decision = UUID.randomUUID();
    PreparedCommit rival = prepare(100);
    transactions().commitOnce(decision, List.of(prepare(written++)));
    List<String> chosen = keys(WriteRemains.DECISION_MANIFESTS);
    warehouse
        .throughMetadata(store -> new LaggingMetadataStore(store, "decisions", 1))
        .transactions()
        .commitOnce(decision, List.of(rival));
    assertThat(keys(WriteRemains.DECISION_MANIFESTS)).hasSize(2);
    materializer().compactAll(stream);
    settle();

    assertThat(keys(WriteRemains.DECISION_MANIFESTS)).isEqualTo(chosen);
    transactions().commitOnce(decision, List.of(prepare(101)));
    assertStreamIsWhole();
  }

  @Test
  void leasedWritesLeaveOnlyTheirWritersRecord() {
    LeasedWrite committed = transactions().begin("query", List.of(stream.ref()));
    upload(committed, 100);
    assertThat(committed.commit(0, List.of(upload(committed, written++)))).isTrue();
    LeasedWrite aborted = transactions().begin(null, List.of(stream.ref()));
    upload(aborted, 101);
    aborted.abort(List::of);
    upload(transactions().begin(null, List.of(stream.ref())), 102);
    warehouse.clock.advance(GRACE);
    transactions().finishAbandoned(stream.ref());
    settle();
    assertThat(keys("wal")).hasSize(1);

    materializer().compactAll(stream);
    settle();
    assertThat(keys("wal")).isEmpty();
    assertThat(keys(WriteRemains.WRITE_MANIFESTS)).isEmpty();
    assertThat(recordPaths())
        .filteredOn(path -> path.matches("/lakestream/(write|staging).*"))
        .containsExactly("/lakestream/writers/query");
    LeasedWrite replay = transactions().begin("query", List.of(stream.ref()));
    assertThat(replay.commit(0, List.of(upload(replay, 0)))).isFalse();
    assertStreamIsWhole();
  }

  @Test
  void aDecidedWriteKeepsItsManifestUntilItIsFinishedEvenIfAListingIsStale() {
    assertThat(transactions().begin("other", List.of()).commit(0, List.of())).isTrue();
    Warehouse stale = frozenAt("/lakestream/writers/");
    LeasedWrite write =
        without(WriteRemains.WRITE_MANIFESTS).transactions().begin("query", List.of(stream.ref()));
    List<StagedOutput> outputs = List.of(upload(write, written++));
    assertFails(
        LakestreamException.Kind.UNAVAILABLE, () -> write.commit(0, outputs), "is committed");
    settle(stale);

    transactions().finishAbandoned(stream.ref());
    assertStreamIsWhole();
  }

  @Test
  void committersThatPauseUntilTheirManifestsAreGoneStillSucceed() {
    PreparedCommit commit = prepare(written++);
    pausingBefore("/manifest").transactions().commit(commit);

    LeasedWrite write =
        pausingBefore(WriteRemains.WRITE_MANIFESTS)
            .transactions()
            .begin(null, List.of(stream.ref()));
    assertThat(write.commit(0, List.of(upload(write, written++)))).isTrue();
    assertStreamIsWhole();
  }

  /** Before it reads an object whose key has that part, others finish its work and clean up. */
  private Warehouse pausingBefore(String part) {
    return warehouse.throughObjects(
        store ->
            new ForwardingObjectStore(store) {
              @Override
              public byte[] get(String key) {
                if (key.contains(part)) {
                  warehouse.clock.advance(GRACE);
                  transactions().finishAbandoned(stream.ref());
                  settle();
                  assertThat(findSize(key)).isEmpty();
                }
                return super.get(key);
              }
            });
  }

  @Test
  void aWriteThatLostItsLeaseFailsEvenIfItsFirstStreamsTombstoneWasPurged() {
    StreamDescriptor kept = warehouse.create("kept", "id INT", "table.formats", "none");
    Warehouse pausing =
        warehouse.throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public void put(String key, byte[] content) {
                    super.put(key, content);
                    if (key.startsWith(WriteRemains.WRITE_MANIFESTS)) {
                      warehouse.sound().streams().drop(stream.id());
                      warehouse.clock.advance(GRACE);
                      transactions().finishAbandoned(kept.ref());
                      clean();
                    }
                  }
                });
    LeasedWrite write = pausing.transactions().begin(null, List.of());
    List<StagedOutput> outputs = List.of(upload(write, stream, 0), upload(write, kept, 0));

    assertFails(LakestreamException.Kind.DATA_LOSS, () -> write.commit(0, outputs), "given up");
  }

  private StagedOutput upload(LeasedWrite write, int id) {
    return upload(write, stream, id);
  }

  private StagedOutput upload(LeasedWrite write, StreamDescriptor to, int id) {
    try (LeasedWriter writer = new LeasedWriter(warehouse.storage(), to, write.ticket())) {
      TestWarehouse.append(writer, 0, value(id));
      return writer.finish();
    }
  }

  @Test
  void aDecidedWriteWhoseOnlyStreamWasDroppedLeavesNothing() {
    LeasedWrite write =
        without(WriteRemains.WRITE_MANIFESTS).transactions().begin(null, List.of(stream.ref()));
    List<StagedOutput> outputs = List.of(upload(write, 0));
    assertFails(
        LakestreamException.Kind.UNAVAILABLE, () -> write.commit(0, outputs), "is committed");
    warehouse.sound().streams().drop(stream.id());

    settle();

    assertThat(keys(WriteRemains.WRITE_MANIFESTS)).isEmpty();
    assertThat(recordPaths()).noneMatch(path -> path.startsWith("/lakestream/writes"));
  }
}
