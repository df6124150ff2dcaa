package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.internal.compact.CompactionTask;
import dev.lakestream.internal.compact.Compactor;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A repair must not do damage of its own. */
class RepairSafetyTest extends DamageTest {
  private static final String REPAIR = "CALL sys.repair_metadata(stream_name => 'events')";

  @Test
  void aDiscardedFileStaysOutAfterAMerge() throws IOException {
    create("none");
    writeCompacted(0, 1, 2);
    writeCompacted(3, 4);
    writeCompacted(5);
    Files.delete(objectAt(3));
    discard(3, 5);
    merge();

    assertThat(run(REPAIR)).isEmpty();
    assertThat(ids()).containsExactly(0, 1, 2, 5);
    assertThat(verify()).isEmpty();
  }

  @Test
  void sectionsBelowACompactedRangeAreCompactedWhenTheJournalBeginsAgain() throws IOException {
    create("iceberg");
    loseAHalfAppliedEntry();
    repair(only(Fault.BROKEN_JOURNAL), "repair_metadata");
    assertThat(ids()).containsExactly(0, 1, 2);
    assertThat(warehouse.tableColumn("events", "id")).containsExactlyInAnyOrder(0, 1, 2);
    assertThat(run(REPAIR)).isEmpty();
    merge();
    assertThat(verify()).isEmpty();
  }

  @Test
  void theJournalDoesNotBeginAgainOverSectionsThatCannotBeCompacted() throws IOException {
    create("none");
    loseAHalfAppliedEntry();
    Files.delete(objectAt(0));
    assertFails(CORRUPT, () -> run(REPAIR), "partition 0, offsets 0 to 1");
    assertFails(INVALID, () -> discard(0, 2), "1 to 1 are not damaged");
    discard(0, 1);
    assertThat(verify()).isEmpty();
    assertThat(ids()).containsExactly(1, 2);
  }

  @Test
  void intactSectionsAreNotDiscardedIfNoRangeTakesTheirPlace() throws IOException {
    create("none");
    write(0);
    IndexRecord section = recordAt(0);
    compact();
    Path forgotten = lastEntry();
    writeCompacted(1);
    Files.delete(forgotten);
    metadata().put(section.key().toKey(), section.value().toBytes());

    assertFails(INVALID, () -> discard(0, 1), "only copy", journal().headKey().path());
    metadata().delete(journal().headKey());
    repair(only(Fault.BROKEN_JOURNAL), "repair_metadata");
    assertThat(ids()).containsExactly(0, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void anInterruptedDiscardOfReusedOffsetsCanBeFinished(int failingWrite) {
    reuseTwoRanges();
    AtomicInteger writes = new AtomicInteger();
    Warehouse failing =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public Optional<Entry> putIf(Key key, byte[] value, long version) {
                    if (IndexKey.belongsTo(key, stream.log(0).logId())
                        && writes.incrementAndGet() == failingWrite) {
                      throw new IllegalStateException("interrupted");
                    }
                    return super.putIf(key, value, version);
                  }
                });
    assertThatThrownBy(
            () -> Discard.run(failing.storage(), failing.tables(), stream, 0, 0, 5, false))
        .hasMessage("interrupted");

    assertThat(verify()).isNotEmpty();
    switch (failingWrite) {
      case 1 -> discard(0, 5);
      case 2 -> discard(0, 4);
      default -> run(REPAIR);
    }
    assertThat(verify()).isEmpty();
    assertThat(ids()).containsExactly(0, 1, 2, 3);
  }

  @Test
  void anEmptyRangeOverOneThatTheJournalHasIsFound() {
    create("none");
    writeCompacted(0, 1);
    CompactedRange empty = CompactedRange.empty(stream.log(0), 0, 2, 1);
    metadata()
        .put(recordAt(0).key().toKey(), new CompactedExtras(0, empty).toIndexValue().toBytes());
    repair(only(Fault.INDEX_MISMATCH, 0, 2), "repair_metadata");
    assertThat(ids()).containsExactly(0, 1);
  }

  @Test
  void offsetsThatASectionReusedAcrossTwoRangesAreNamedAndDiscardedTogether() {
    reuseTwoRanges();
    assertFails(DATA_LOSS, () -> run(REPAIR), "offsets 0 to 4");
    assertFails(INVALID, () -> discard(0, 3), "start_offset 0 and end_offset 5");
    assertThat(ids()).containsExactly(10, 11, 12, 13, 14);
    discard(0, 5);
    writeCompacted(5);
    assertThat(verify()).isEmpty();
    assertThat(ids()).containsExactly(0, 1, 2, 3, 5);
  }

  @Test
  void aLargeMergedRangeComesBackOverItsOldPartAndFewReusedBytes() {
    create("none");
    writeCompacted(0);
    IndexRecord part = recordAt(0);
    writeCompacted(1);
    merge();
    IntStream.range(2, 6).forEach(this::write);
    compact();
    loseIndex();
    metadata().put(part.key().toKey(), part.value().toBytes());
    write(11, 12, 13, 14, 15);

    assertFails(DATA_LOSS, () -> run(REPAIR), "offsets 0 to 5");
    discard(0, 6);
    assertThat(verify()).isEmpty();
    assertThat(ids()).containsExactly(0, 1, 2, 3, 4, 5);
  }

  @Test
  void aMisplacedRecordDeletesNothingAtTheOffsetsThatItNames() {
    create("none");
    warehouse.write(stream, 1, "{}", "{}", "{}", "{}");
    compact();
    write(0, 1);
    write(2, 3);
    List<IndexRecord> intact = warehouse.indexRecords(stream, 0);
    write(4, 5);
    metadata()
        .put(recordAt(4).key().toKey(), warehouse.indexRecords(stream, 1).get(0).value().toBytes());

    run(REPAIR);
    assertThat(List.of(recordAt(0), recordAt(2))).isEqualTo(intact);
  }

  /** One entry adds [0, 2) and [2, 3), and the index applies only the second. */
  private void loseAHalfAppliedEntry() throws IOException {
    IntStream.range(0, 3).forEach(this::write);
    CompactedRange second = rangeOf(2, 3);
    journal().commit(List.of(rangeOf(0, 2), second));
    warehouse.index(stream, 0).swap(new CompactedExtras(1, second));
    Files.delete(lastEntry());
  }

  private CompactedRange rangeOf(long from, long until) {
    CompactionTask task = new CompactionTask(stream.ref(), 0, from, until);
    return Compactor.run(warehouse.storage(), stream, task, () -> false).get(0);
  }

  /** The sections [0, 3) and [3, 5) take the offsets of the ranges [0, 2) and [2, 4). */
  private void reuseTwoRanges() {
    create("none");
    writeCompacted(0, 1);
    writeCompacted(2, 3);
    loseIndex();
    write(10, 11, 12);
    write(13, 14);
  }

  private void loseIndex() {
    warehouse.indexRecords(stream, 0).forEach(record -> metadata().delete(record.key().toKey()));
  }

  private void writeCompacted(int... ids) {
    write(ids);
    compact();
  }

  private void merge() {
    warehouse.clock.advance(Duration.ofDays(1));
    warehouse.sound().materializer().mergeAll(stream);
    assertThat(warehouse.indexRecords(stream, 0)).hasSize(1);
  }

  private void discard(long start, long end) {
    run(
        "CALL sys.discard_damaged(stream_name => 'events', partition_id => 0, start_offset => %s, end_offset => %s, trim_partition => FALSE)"
            .formatted(start, end));
  }
}
