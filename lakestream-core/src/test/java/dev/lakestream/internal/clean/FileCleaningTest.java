package dev.lakestream.internal.clean;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.compact.MergePlanner;
import dev.lakestream.internal.compact.Merger;
import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.DataFileKeys;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.Removals;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.LaggingMetadataStore;
import dev.lakestream.testing.TestWarehouse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;

class FileCleaningTest extends CleanTest {
  @Test
  void replacedFilesStayForTheSnapshotsAndThenTheWarehouseIsIdle() {
    create("table.formats", "iceberg,delta", "table.snapshot-retention", "1 d");
    warehouse.write(stream, 0, "not json");
    commitFiles(1);
    warehouse.write(stream, 0, "not json");
    commitFiles(2);
    long beforeMerge = warehouse.table("orders").currentSnapshot().snapshotId();
    merge(warehouse.sound());
    settle();
    assertThat(IcebergGenerics.read(warehouse.table("orders")).useSnapshot(beforeMerge).build())
        .hasSize(3);

    warehouse.clock.advance(Duration.ofDays(1));
    settle();
    assertThat(dataFiles()).hasSize(1);
    assertThat(keys(stream.deadLetterFolder() + "/_data")).hasSize(1);
    assertThat(keys(journal().folder())).hasSize(1);
    assertThat(keys(stream.folder() + "/_iceberg"))
        .filteredOn(key -> key.contains("snap-"))
        .hasSize(1);
    assertThat(keys(stream.folder() + "/_delta_log"))
        .filteredOn(key -> key.endsWith(".json"))
        .hasSize(1);
    assertThat(warehouse.tableColumn("orders", "id")).containsExactly(0, 1, 2);
    assertThat(warehouse.tableColumn("orders_dlt", "_stream_offset")).hasSize(2);

    List<ObjectStore.Listed> objects = allButDatabases();
    long version = nextVersion();
    settle();
    assertThat(allButDatabases()).containsExactlyInAnyOrderElementsOf(objects);
    assertThat(nextVersion()).isEqualTo(version + 1);
  }

  private List<ObjectStore.Listed> allButDatabases() {
    return warehouse.storage().objects().list("").stream()
        .filter(o -> !o.key().contains(".db"))
        .toList();
  }

  /** The embedded store counts all its writes in one version. */
  private long nextVersion() {
    return warehouse.storage().metadata().put(Key.of("/counter"), new byte[0]).version();
  }

  @Test
  void filesThatRetentionHasTakenOutAreDeleted() {
    create("retention", "1 h", "table.retention", "1 h");
    commitFiles(3);
    for (int hour = 0; hour < 5; hour++) {
      warehouse.clock.advance(Duration.ofHours(1));
      materializer().applyRetention(stream);
    }
    settle();
    assertThat(dataFiles()).isEmpty();

    commitFiles(1);
    assertThat(warehouse.tableColumn("orders", "id")).containsExactly(3);
  }

  @Test
  void uncommittedFilesAreSweptTheirLateCommitIsRefusedAndTheyAreRebuilt() {
    create();
    commitFiles(1);
    write();
    List<CompactedRange> checkpointed = compact();
    settle();
    assertThat(dataFiles()).hasSize(1);

    materializer().commit(stream, checkpointed);
    assertThat(warehouse.tableColumn("orders", "id")).containsExactly(0);
    materializer().compactAll(stream);
    assertStreamAndTableAreWhole();
  }

  @Test
  void aSweepBarsNoCompactionThatBeganAfterTheFilesThatItDeletes() {
    create("table.formats", "none");
    write();
    compact();
    String ahead =
        DataFileKeys.folder(stream.folder())
            + "/0-0-"
            + (warehouse.storage().now() + 86_400_000)
            + "-"
            + UUID.randomUUID()
            + ".parquet";
    warehouse.storage().objects().put(ahead, new byte[1]);
    clean();
    assertThat(journal().fetchLast().position()).isZero();
    warehouse.clock.advance(Duration.ofMillis(1));
    List<CompactedRange> underWay = compact();
    warehouse.clock.advance(GRACE);
    assertThat(clean().objects()).isOne();

    materializer().commit(stream, underWay);
    assertThat(materializer().isCompactedTo(stream, List.of(1L))).isTrue();
    assertStreamIsWhole();
  }

  @Test
  void aZombieCompactorThatCommitsJustBeforeTheSweepKeepsItsFiles() {
    create();
    write();
    List<CompactedRange> zombies = compact();
    clean();
    warehouse.clock.advance(GRACE);
    AtomicBoolean asleep = new AtomicBoolean(true);
    clean(
        warehouse.throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public void put(String key, byte[] content) {
                    if (key.startsWith(journal().folder()) && asleep.getAndSet(false)) {
                      materializer().commit(stream, zombies);
                    }
                    super.put(key, content);
                  }
                }));

    assertThat(asleep).isFalse();
    assertStreamAndTableAreWhole();
    settle();
    assertThat(keys(journal().folder())).hasSize(1);
  }

  @Test
  void anEntryWhoseCommitIsPausedStays() {
    create("table.formats", "none");
    write();
    List<CompactedRange> ranges = compact();
    Warehouse pausing =
        warehouse.throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public void put(String key, byte[] content) {
                    super.put(key, content);
                    settle();
                  }
                });
    materializer().commit(stream, ranges);
    new Journal(pausing.storage(), stream.ref()).sweep(1);

    commitFiles(1);
    assertStreamIsWhole();
  }

  @Test
  void aMergeThatTheIndexHasNotAppliedKeepsItsFilesAndEntries() {
    create("table.formats", "none");
    commitFiles(2);
    mergeInJournal();
    write();
    journal().commit(compact());
    settle();

    materializer().catchUp(stream);
    assertStreamIsWhole();
    settle();
    assertThat(dataFiles()).hasSize(2);
  }

  /** Commits one round of merges to the journal alone. */
  private void mergeInJournal() {
    warehouse.clock.advance(Duration.ofMinutes(15));
    new Removals(warehouse.storage(), stream)
        .commit(
            Change.Kind.MERGE,
            new MergePlanner(warehouse.storage())
                .plan(stream).stream()
                    .flatMap(
                        task -> Merger.run(warehouse.storage(), stream, task, () -> false).stream())
                    .toList());
  }

  @Test
  void aTableThatIsDownForDaysHoldsItsFilesButNotTheWalAndThenCatchesUp() {
    create();
    commitFiles(1);
    Materializer indexOnly =
        new Materializer(warehouse.storage(), List.of(new IndexFollower(warehouse.storage())));
    Warehouse down = without("_iceberg");
    for (int day = 0; day < 3; day++) {
      write();
      indexOnly.compactAll(stream);
      warehouse.clock.advance(Duration.ofDays(1));
      indexOnly.mergeAll(stream);
      settle(down);
    }
    assertThat(clean(down).failures()).containsOnlyKeys(stream.ref());
    assertThat(keys("wal")).isEmpty();
    // It can be read again, but has not caught up yet.
    settle();
    assertThat(dataFiles()).hasSize(7);

    materializer().catchUp(stream);
    assertThat(warehouse.table("orders").snapshots())
        .extracting(Snapshot::operation)
        .doesNotContain("overwrite");
    settle();
    assertThat(dataFiles()).hasSize(1);
    assertStreamAndTableAreWhole();
  }

  @Test
  void aStaleScanOfTheIndexCostsNoMergedFile() {
    create("table.formats", "none");
    commitFiles(2);
    Warehouse stale = frozenAt("0");
    merge(warehouse.sound());
    settle(stale);

    assertStreamIsWhole();
  }

  @Test
  void aFormatThatIsSwitchedOnLaterIsFilledAndSafeFromAnOldDescriptor() {
    create("table.formats", "none");
    commitFiles(3);
    settle();
    Warehouse stale = frozenAt("/lakestream/streams/");
    stream =
        warehouse.sound().streams().setOptions(stream.id(), Map.of("table.formats", "iceberg"));
    materializer().catchUp(stream);
    settle(stale);
    assertStreamAndTableAreWhole();

    stream = warehouse.sound().streams().setOptions(stream.id(), Map.of("table.formats", "none"));
    settle();
    assertThat(keys("tables")).containsExactlyInAnyOrderElementsOf(dataFiles());
  }

  @Test
  void theManifestsOfAPausedIcebergCommitStay() {
    create();
    commitFiles(1);
    Transaction paused = warehouse.table("orders").newTransaction();
    paused.newAppend().commit();
    settle();

    paused.commitTransaction();
    assertStreamAndTableAreWhole();
  }

  @Test
  void aFollowerWithAStalePositionGetsPastEntriesThatAreGone() {
    create("table.formats", "none");
    commitFiles(3);
    settle();
    write();
    journal().commit(compact());
    warehouse
        .throughMetadata(store -> new LaggingMetadataStore(store, "index-positions", 1))
        .materializer()
        .catchUp(stream);

    assertThat(warehouse.indexRecords(stream, 0)).hasSize(4).noneMatch(IndexRecord::isWal);
  }

  @Test
  void aTableThatAJobMadeAgainAfterItsFormatWasSwitchedOffGoesBeforeItsFiles() {
    create("table.formats", "delta");
    commitFiles(3);
    StreamDescriptor old = stream;
    stream = warehouse.sound().streams().setOptions(stream.id(), Map.of("table.formats", "none"));
    materializer().catchUp(old);
    assertThat(keys(stream.folder() + "/_delta_log")).isNotEmpty();

    merge(warehouse.sound());
    settle();

    assertThat(keys("tables")).containsExactlyInAnyOrderElementsOf(dataFiles());
  }

  @Test
  void aWriterThatSleepsUntilRetentionHasDeletedItsFirstCopyFailsAndWritesNoSecond() {
    create("retention", "1 h", "table.retention", "1 h");
    AtomicBoolean asleep = new AtomicBoolean(true);
    Warehouse sleepy =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public Entry append(Key prefix, byte[] value, long... deltas) {
                    if (asleep.getAndSet(false)) {
                      super.append(prefix, value, deltas);
                      materializer().compactAll(stream);
                      for (int hour = 0; hour < 5; hour++) {
                        warehouse.clock.advance(Duration.ofHours(1));
                        materializer().applyRetention(stream);
                      }
                    }
                    return super.append(prefix, value, deltas);
                  }
                });

    try (WalWriter writer = WalWriter.direct(sleepy.storage(), stream, Duration.ofHours(1))) {
      TestWarehouse.append(writer, 0, value(0));
      assertFails(LakestreamException.Kind.UNAVAILABLE, writer::flush, "Cannot tell whether");
    }

    assertThat(warehouse.indexRecords(stream, 0))
        .noneMatch(record -> record.compacted() == null && !record.isLate());
  }
}
