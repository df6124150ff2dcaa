package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamRecords;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MetadataDamageTest extends DamageTest {
  private void restore(IndexRecord record) {
    metadata().put(record.key().toKey(), record.value().toBytes());
  }

  @Test
  void storesThatDoNotBelongTogetherAreNotCheckedFurther() throws IOException {
    create("none");
    write(0);
    Files.delete(objectAt(0));
    Files.delete(path("lakestream.json"));
    String problem = only(Fault.FORMAT_MARKER).problem();
    Files.writeString(path("lakestream.json"), "garbage");
    only(Fault.FORMAT_MARKER);
    Files.writeString(
        path("lakestream.json"), problem.substring(problem.indexOf('{'), problem.indexOf('}') + 1));
    only(Fault.MISSING_OBJECT);
    metadata().delete(Key.of("/lakestream/warehouse"));
    only(Fault.FORMAT_MARKER);
  }

  @Test
  void unreadableRecordsStopNothingElse() {
    create("none");
    write(0);
    List<Key> keys =
        List.of(
            Key.of("/lakestream/writers/w"),
            StreamRecords.key(warehouse.create("a", "id INT", "table.formats", "none").id()),
            Key.of("/lakestream/settled/" + stream.incarnation()),
            IndexFollower.key(stream),
            TrimMarks.key(stream.log(0)),
            Key.of(new Cursors(warehouse.storage(), stream.log(1)).folder() + "/c"));
    byte[] backup = metadata().get(keys.get(1)).orElseThrow().value();
    keys.forEach(this::garble);

    List<Finding> findings = verify();
    assertThat(findings).extracting(Finding::fault).containsOnly(Fault.UNREADABLE_RECORD);
    assertThat(findings)
        .extracting(finding -> finding.place().object())
        .containsExactlyElementsOf(keys.stream().map(Key::path).toList());
    assertThat(
            warehouse
                .sound()
                .verifier()
                .verify(StreamSelection.matching(Pattern.compile("a")), Verifier.Depth.FULL)
                .damage())
        .isEqualTo(2);
    assertFails(NOT_FOUND, () -> run("CALL sys.verify(stream_name => 'b')"), "default.b");

    findings.stream()
        .map(finding -> finding.repair().call())
        .filter(Objects::nonNull)
        .distinct()
        .forEach(this::run);
    metadata().delete(keys.get(0));
    metadata().put(keys.get(1), backup);
    assertThat(verify()).isEmpty();
    assertThat(ids()).containsExactly(0);
  }

  @Test
  void aKeyThatIsNoIndexKeySparesOtherStreams() {
    create("none");
    write(0);
    Key key = recordAt(0).key().toKey();
    garble(new Key(key.path() + "x", key.partitionKey()));
    Fences.raise(
        warehouse.storage(), warehouse.create("later", "id INT", "table.formats", "none").log(0));
    assertThat(verify())
        .extracting(Finding::fault)
        .containsExactly(Fault.UNREADABLE_RECORD, Fault.FENCED_LOG);
  }

  @Test
  void aLongIndexIsWalkedInPagesAndOnlySoManyFindingsAreListed() {
    create("none");
    write(0);
    IndexRecord first = recordAt(0);
    for (int section = 1; section < 300; section++) {
      WalSection lost = new WalSection("lost/" + section, true, 9, List.of(1), 0, 9, 0, 1, 0, 0);
      warehouse.index(stream, 0).append(lost, section, first.wal().deadlineMillis());
    }
    assertThat(verifyQuickly())
        .extracting(finding -> finding.place().startOffset())
        .containsExactlyElementsOf(LongStream.range(1, 300).boxed().toList());

    Looks looks = new Looks(warehouse.storage());
    for (int i = 0; i < 2500; i++) {
      Finding finding =
          new Finding(
              i == 2499 ? Fault.INDEX_GAP : Fault.OPEN_TRANSACTION,
              Place.of(stream.log(0), i, i + 1),
              "",
              Repair.RUN_JOB);
      looks.run(() -> List.of(finding));
    }
    Report report = looks.finish(1, 0);
    assertThat(report.findings())
        .hasSize(1001)
        .first()
        .extracting(Finding::fault)
        .isEqualTo(Fault.INDEX_GAP);
    assertThat(report.summary()).contains("Damage: 1. Warnings: 2499. Only the first 1000");
  }

  @Test
  void marksBeyondTheEndAreMovedBack() {
    create("none");
    write(0, 1);
    Cursors cursors = new Cursors(warehouse.storage(), stream.log(0));
    cursors.store("at the end", 2);
    cursors.store("Ann's", 3);
    repair(only(Fault.CURSOR_BEYOND_END), "reset_cursor");
    TrimMarks.hideBelow(warehouse.storage(), stream.log(0), 3);
    repair(only(Fault.TRIM_BEYOND_END), "repair_metadata");
    assertThat(ids()).containsExactly(0, 1);
    Fences.raise(warehouse.storage(), stream.log(1));
    only(Fault.FENCED_LOG);
    warehouse.sound().streams().drop(stream.id());
    assertThat(verify()).isEmpty();
  }

  @Test
  void lostIndexRecordsOfTheWalCanOnlyBeDiscarded() {
    create("none");
    IntStream.range(0, 5).forEach(this::write);
    metadata().delete(recordAt(0).key().toKey());
    repair(only(Fault.INDEX_GAP, 0, 1), "discard_damaged");
    Key unreadable = recordAt(3).key().toKey();
    metadata().delete(recordAt(2).key().toKey());
    garble(unreadable);
    run(only(Fault.INDEX_GAP, 2, 4).repair().call().replace("TRUE", "FALSE"));
    garble(recordAt(4).key().toKey());
    run(only(Fault.INDEX_GAP, 4, 5).repair().call().replace("TRUE", "FALSE"));
    write(5);
    compact();
    assertThat(ids()).containsExactly(1, 5);
    assertThat(verify()).isEmpty();
  }

  @Test
  void anIndexThatDisagreesWithTheJournalIsRestoredFromIt() {
    create("iceberg");
    write(0);
    write(1);
    List<IndexRecord> sections = warehouse.indexRecords(stream, 0);
    compact();
    write(2);
    compact();
    List<IndexRecord> small = warehouse.indexRecords(stream, 0);
    assertThat(run("CALL sys.repair_metadata(stream_name => 'events')")).isEmpty();

    metadata().delete(small.get(0).key().toKey());
    repair(only(Fault.INDEX_GAP, 0, 2), "repair_metadata");
    metadata().delete(small.get(1).key().toKey());
    repair(only(Fault.INDEX_GAP, 2, 3), "repair_metadata");
    assertThat(recordAt(2).key()).isEqualTo(small.get(1).key());
    sections.forEach(this::restore);
    repair(only(Fault.INDEX_MISMATCH, 0, 2), "repair_metadata");

    warehouse.clock.advance(Duration.ofDays(1));
    warehouse.sound().materializer().mergeAll(stream);
    restore(small.get(0));
    repair(only(Fault.INDEX_MISMATCH, 0, 2), "repair_metadata");
    assertThat(ids()).containsExactly(0, 1, 2);
    assertThat(warehouse.tableColumn("events", "id")).containsExactly(0, 1, 2);
  }

  @Test
  void recordsThatTookCompactedOffsetsAgainAreNotDroppedSilently() {
    create("none");
    write(0, 1);
    compact();
    metadata().delete(recordAt(0).key().toKey());
    write(7, 8, 9);
    write(10);
    Finding finding = only(Fault.INDEX_MISMATCH, 0, 2);
    assertFails(DATA_LOSS, () -> run(finding.repair().call()), "offsets 0 to 2", "discard_damaged");
    assertThat(ids()).containsExactly(7, 8, 9, 10);

    run(
        "CALL sys.discard_damaged(stream_name => 'events', partition_id => 0, start_offset => 0, end_offset => 3, trim_partition => FALSE)");
    compact();
    assertThat(verify()).isEmpty();
    assertThat(ids()).containsExactly(0, 1, 10);
  }

  @Test
  void recordsThatTookDeletedOffsetsAgainAreNotDeletedByARepair() {
    create("none");
    write(0, 1);
    compact();
    write(2);
    compact();
    TrimMarks.raise(warehouse.storage(), stream.log(0), 2);
    for (int pass = 0; pass < 3; pass++) {
      warehouse.clock.advance(Duration.ofHours(1));
      warehouse.sound().materializer().applyRetention(stream);
    }
    metadata().delete(recordAt(0).key().toKey());
    write(7);

    assertFails(
        DATA_LOSS,
        () -> run("CALL sys.repair_metadata(stream_name => 'events')"),
        "offsets below 2");
    assertThat(recordAt(0).endOffset()).isEqualTo(1);
  }

  @Test
  void aCompactedRangeThatNoEntryRemembersCanOnlyBeDiscarded() throws IOException {
    create("iceberg");
    write(0);
    compact();
    Path first = lastEntry();
    write(1);
    compact();
    Files.delete(first);
    assertThat(verify()).isEmpty();
    metadata().delete(recordAt(0).key().toKey());
    repair(only(Fault.INDEX_GAP, 0, 1), "discard_damaged");
    assertThat(warehouse.tableColumn("events", "id")).containsExactly(1);
  }

  @Test
  void aBrokenJournalBeginsAgainFromTheIndex() throws IOException {
    create("iceberg");
    write(0);
    compact();
    byte[] oldHead = metadata().get(journal().headKey()).orElseThrow().value();
    write(1);
    compact();
    metadata().put(journal().headKey(), oldHead);
    repair(only(Fault.BROKEN_JOURNAL), "repair_metadata");

    write(2);
    compact();
    Files.delete(lastEntry());
    repair(only(Fault.BROKEN_JOURNAL), "repair_metadata");
    garble(journal().headKey());
    repair(only(Fault.BROKEN_JOURNAL), "repair_metadata");

    write(3);
    compactUnapplied();
    Path unapplied = lastEntry();
    write(4);
    compactUnapplied();
    assertThat(verify()).isEmpty();
    flip(unapplied, 20);
    Finding finding = only(Fault.BROKEN_JOURNAL);
    assertThat(finding.place().object()).endsWith(unapplied.toString());
    repair(finding, "repair_metadata");

    compactUnapplied();
    Files.delete(path(journal().fetchLast().change().added().get(0).data().key()));
    repair(only(Fault.MISSING_OBJECT, 3, 5), "repair_metadata");

    compact();
    for (int pass = 0; pass < 2; pass++) {
      warehouse.clock.advance(Duration.ofDays(1));
      warehouse.sound().materializer().mergeAll(stream);
      warehouse.sound().cleaner().clean(Cleaner.DEFAULT_GRACE, () -> false);
    }
    assertThat(verify()).isEmpty();
    assertThat(ids()).containsExactly(0, 1, 2, 3, 4);
    assertThat(warehouse.tableColumn("events", "id")).containsExactly(0, 1, 2, 3, 4);
  }
}
