package dev.lakestream.internal.clean;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.transaction.WriteRemains;
import dev.lakestream.internal.wal.WalEntry;
import dev.lakestream.internal.wal.WalObject;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.TestWarehouse;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WalCleaningTest extends CleanTest {
  private static final String INDEX = "0";

  @BeforeEach
  void createStream() {
    create("table.formats", "none");
  }

  @Test
  void anObjectGoesAGracePeriodAfterItWasFirstSeenUnreferencedHoweverOldItIs() {
    write();
    long size = warehouse.storage().objects().list("wal").get(0).size();
    settle();
    materializer().compactAll(stream);
    write();

    assertThat(clean().objects()).isZero();
    warehouse.clock.advance(GRACE.minusSeconds(1));
    assertThat(clean().objects()).isZero();
    warehouse.clock.advance(Duration.ofSeconds(1));
    assertThat(clean()).isEqualTo(new Cleaned(1, size, Map.of(), List.of()));

    assertThat(keys("wal")).hasSize(1);
    assertThat(keys("manifests/cleaner")).isEmpty();
    assertStreamIsWhole();
  }

  @Test
  void aGracePeriodWithinTheDeadlineIsRefused() {
    assertFails(
        LakestreamException.Kind.INVALID,
        () -> warehouse.sound().cleaner().clean(Duration.ofSeconds(899), () -> false),
        "899 s",
        "15 min");
  }

  @Test
  void anObjectStaysUntilAllItsPartitionsAreCompacted() {
    stream = warehouse.sound().streams().setOptions(stream.id(), Map.of("partitions", "2"));
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      TestWarehouse.append(writer, 0, value(0));
      TestWarehouse.append(writer, 1, value(1));
      writer.flush();
    }
    List<CompactedRange> ranges = compact();
    materializer().commit(stream, ranges.subList(0, 1));
    settle();
    assertThat(warehouse.values(stream, 1)).containsExactly(value(1));

    materializer().compactAll(stream);
    settle();
    assertThat(warehouse.folder.resolve("wal")).doesNotExist();
  }

  @Test
  void whatTheJournalHasCompactedStaysUntilTheIndexFollows() {
    write();
    journal().commit(compact());
    settle();
    assertStreamIsWhole();

    materializer().catchUp(stream);
    assertStreamIsWhole();
  }

  @Test
  void aStaleScanOfTheIndexCostsNoObject() {
    write();
    Warehouse stale = frozenAt(INDEX);
    write();
    settle(stale);

    assertStreamIsWhole();
  }

  @Test
  void aStoreThatOnlyGivesOldAnswersFailsThePassAndCostsNoObject() {
    write();
    Warehouse deposed =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public List<Entry> scan(Key from, Key until, int limit) {
                    return from.path().startsWith(INDEX)
                        ? List.of()
                        : super.scan(from, until, limit);
                  }
                });
    settle(deposed);

    assertStreamIsWhole();
    assertThat(clean(deposed).sharedFailures().toString()).contains("old answers");
    assertThat(recordPaths()).noneMatch(path -> path.contains("probe"));
  }

  @Test
  void streamsAndPartitionsThatAListingLacksKeepTheirObjects() {
    write();
    Warehouse stale = frozenAt("/lakestream/streams/");
    StreamDescriptor newer = warehouse.create("newer", "id INT", "table.formats", "none");
    warehouse.write(newer, 0, value(7));
    stream = warehouse.sound().streams().setOptions(stream.id(), Map.of("partitions", "2"));
    try (StagedWriter writer =
        new StagedWriter(warehouse.storage(), stream, UUID.randomUUID(), 0)) {
      TestWarehouse.append(writer, 1, value(8));
      warehouse.sound().transactions().commit(writer.prepare().orElseThrow());
    }
    warehouse.write(stream, 1, value(9));
    settle(stale);

    assertThat(warehouse.values(newer, 0)).containsExactly(value(7));
    assertThat(warehouse.values(stream, 1)).containsExactly(value(8), value(9));
  }

  @Test
  void aStreamThatFailsKeepsItsObjectsAndStopsNoOther() {
    commitFiles(1);
    write();
    StreamDescriptor sound = warehouse.create("sound", "id INT", "table.formats", "none");
    warehouse.write(sound, 0, value(7));
    materializer().compactAll(sound);
    Warehouse failing = without(journal().folder());
    settle(failing);

    assertThat(clean(failing).failures()).containsOnlyKeys(stream.ref());
    assertThat(keys("wal")).hasSize(2);
    assertStreamIsWhole();
  }

  @Test
  void anUnindexedUploadFromAClockThatIsAheadStaysUntilItsOwnDeadlineHasPassed() {
    write();
    ObjectStore objects = warehouse.storage().objects();
    String tomorrow =
        DateTimeFormatter.ofPattern("'wal'/yyyy/MM/dd/HH/mm/ss/")
                .withZone(ZoneOffset.UTC)
                .format(warehouse.clock.instant().plus(Duration.ofDays(1)))
            + UUID.randomUUID();
    objects.put(tomorrow, objects.get(keys("wal").get(0)));
    settle();
    assertThat(keys("wal")).contains(tomorrow);

    warehouse.clock.advance(Duration.ofDays(1));
    settle();
    assertThat(keys("wal")).hasSize(1).doesNotContain(tomorrow);
  }

  @Test
  void anOrphanWhoseIndexBlockTakesASecondReadIsDeleted() {
    WalEntry entry = new WalEntry(new byte[1], 1, 0, 0);
    byte[] object =
        WalObject.of(Map.of(stream.log(0).logId(), Collections.nCopies(10_000, entry))).bytes();
    warehouse.storage().objects().put("wal/2020/01/01/00/00/00/" + UUID.randomUUID(), object);
    settle();

    assertThat(keys("wal")).isEmpty();
  }

  @Test
  void keysThatAreNotOursStayEvenAfterADrop() {
    commitFiles(1);
    String second = keys("wal").get(0).replaceFirst("[^/]*$", "");
    List<String> foreign =
        List.of(
            "wal/notes.txt",
            second + "notes.txt",
            second + UUID.randomUUID(),
            WriteRemains.stagedFolder(stream.ref()) + "/mine/0",
            "manifests/writes/mine",
            journal().folder() + "/0-backup",
            stream.folder() + "/data/part-0.parquet",
            stream.folder() + "/_data/0-0-copy.parquet",
            stream.folder() + "/_iceberg/version-hint.text");
    foreign.forEach(key -> warehouse.storage().objects().put(key, key.getBytes(UTF_8)));
    settle();
    warehouse.sound().streams().drop(stream.id());
    settle();

    assertThat(Stream.of("wal", "manifests", "tables").flatMap(folder -> keys(folder).stream()))
        .filteredOn(key -> !key.startsWith(Sightings.FOLDER))
        .containsExactlyInAnyOrderElementsOf(foreign);
  }

  @Test
  void aCancelledPassDeletesNothingMoreAndDamagedSightingsOnlyDelay() {
    commitFiles(1);
    clean();
    warehouse.clock.advance(GRACE);
    assertThat(warehouse.sound().cleaner().clean(GRACE, () -> true))
        .isEqualTo(new Cleaned(0, 0, Map.of(), List.of()));

    keys("manifests/cleaner").forEach(key -> warehouse.storage().objects().put(key, new byte[3]));
    assertThat(clean().objects()).isZero();
    warehouse.clock.advance(GRACE);
    assertThat(clean().objects()).isOne();
  }
}
