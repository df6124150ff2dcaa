package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.TestWarehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ObjectDamageTest extends DamageTest {
  @Test
  void aLostWalObjectIsRestoredOrItsRecordsAreGivenUpAloud() throws IOException {
    create("none");
    write(0, 1);
    write(2, 3);
    write(4);
    Path object = objectAt(2);
    byte[] backup = Files.readAllBytes(object);
    Files.delete(object);

    Finding finding = only(Fault.MISSING_OBJECT, 2, 4);
    assertThat(finding.repair().advice()).contains("Restore file://" + object);
    assertThat(verifyQuickly()).containsExactly(finding);
    assertThat(run("CALL sys.verify(stream_name => 'events', quick => TRUE)"))
        .singleElement()
        .asString()
        .startsWith("damage missing-object default.events 0 2 4 file://")
        .endsWith(finding.repair().call());
    assertFails(CORRUPT, this::compact, "gone");
    Files.write(object, backup);
    assertThat(verify()).isEmpty();
    assertFails(INVALID, () -> run(finding.repair().call()), "not damaged");

    Files.delete(object);
    assertFails(
        INVALID,
        () -> run(finding.repair().call().replace("end_offset => 4", "end_offset => 3")),
        "cut through");
    assertFails(
        INVALID,
        () -> run(finding.repair().call().replace("end_offset => 4", "end_offset => 5")),
        "4 to 4 are not damaged");
    repair(finding, "discard_damaged");
    assertFails(DATA_LOSS, () -> warehouse.values(stream, 0), "trimmed");
    compact();
    assertThat(ids()).containsExactly(4);
    assertThat(verify()).isEmpty();
  }

  @Test
  void aDamagedWalObjectIsToldFromADamagedHeader() throws IOException {
    create("none");
    write(0);
    write(1);
    write(2);
    write(3);
    flip(objectAt(1), -1);
    assertThat(verifyQuickly()).isEmpty();
    run(only(Fault.CORRUPT_OBJECT, 1, 2).repair().call().replace("TRUE", "FALSE"));
    edit(objectAt(2), bytes -> Arrays.copyOf(bytes, bytes.length - 1));
    run(only(Fault.WRONG_SIZE, 2, 3).repair().call().replace("TRUE", "FALSE"));
    edit(objectAt(3), bytes -> Arrays.copyOf(bytes, bytes.length + 1));
    assertThat(only(Fault.WAL_HEADER, 3, 4).repair().advice())
        .contains("Run the materialization job");
    assertThat(ids()).containsExactly(0, 3);
    compact();
    assertThat(verify()).isEmpty();
    assertThat(ids()).containsExactly(0, 3);
  }

  @Test
  void aVoidRecordNeedsNoObject() throws IOException {
    create("none");
    write(0);
    IndexRecord first = recordAt(0);
    Path object = objectAt(0);
    compact();
    metadata()
        .append(
            IndexKey.sequence(stream.log(0).logId()),
            first.value().toBytes(),
            1,
            first.value().payloadBytes());
    Files.delete(object);
    assertThat(verify()).isEmpty();
  }

  @Test
  void aDamagedParquetFileLeavesTheStreamAndItsTablesAndItsSiblingStays() throws IOException {
    create("iceberg,delta");
    write(0, -1, 2);
    compact();
    write(3, -4);
    compact();
    write(5);
    compact();

    Files.delete(path(recordAt(0).compacted().range().deadLetters().key()));
    assertThat(run(only(Fault.MISSING_OBJECT, 0, 3).repair().call().replace("TRUE", "FALSE")))
        .contains("0 Discarded 0 rows and 1 dead letters of offsets 0 to 2.");
    flip(objectAt(3), 10);
    assertThat(verifyQuickly()).isEmpty();
    run(only(Fault.CORRUPT_OBJECT, 3, 5).repair().call().replace("TRUE", "FALSE"));
    assertThat(ids()).containsExactly(0, 2, -4, 5);
    edit(objectAt(5), bytes -> Arrays.copyOf(bytes, 20));
    repair(only(Fault.WRONG_SIZE, 5, 6), "discard_damaged");

    write(6);
    compact();
    warehouse.clock.advance(Duration.ofDays(1));
    warehouse.sound().materializer().mergeAll(stream);
    assertThat(warehouse.indexRecords(stream, 0)).hasSize(1);
    assertThat(warehouse.tableColumn("events", "id")).containsExactlyInAnyOrder(0, 2, 6);
    assertThat(verify()).isEmpty();
  }

  @Test
  void twoLostFilesAreDiscardedOneAfterTheOther() throws IOException {
    create("iceberg");
    for (int id = 0; id < 3; id++) {
      write(id);
      compact();
    }
    Files.delete(objectAt(0));
    Files.delete(objectAt(1));
    verify().forEach(finding -> run(finding.repair().call()));
    assertThat(verify()).isEmpty();
    assertThat(warehouse.tableColumn("events", "id")).containsExactly(2);
  }

  @Test
  void aSoundFileWithAnotherRangesOffsetsIsFound() throws IOException {
    create("none");
    write(0);
    compact();
    write(1);
    compact();
    IndexRecord second = recordAt(1);
    CompactedRange range = second.compacted().range();
    Files.copy(objectAt(0), objectAt(1), StandardCopyOption.REPLACE_EXISTING);
    // As if the file had been written so.
    String extras =
        new String(StoredJson.write(second.compacted()), UTF_8)
            .replace("\"size\":" + range.data().size(), "\"size\":" + Files.size(objectAt(1)));
    metadata()
        .put(
            second.key().toKey(),
            StoredJson.read(extras.getBytes(UTF_8), CompactedExtras.class, "")
                .toIndexValue()
                .toBytes());
    assertThat(verify())
        .filteredOn(finding -> finding.fault() == Fault.CORRUPT_OBJECT)
        .singleElement()
        .satisfies(finding -> assertThat(finding.problem()).contains("offset 0"));
  }

  @Test
  void anObjectThatManyLogsShareIsFetchedOnce() throws IOException {
    stream = warehouse.create("wide", "id INT", "partitions", "40", "table.formats", "none");
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      IntStream.range(0, 40)
          .forEach(partition -> TestWarehouse.append(writer, partition, "{\"id\":1}"));
      writer.flush();
    }
    AtomicLong fetched = new AtomicLong();
    Warehouse metered =
        warehouse.throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public byte[] get(String key) {
                    assertThat(key).doesNotStartWith("wal/");
                    return super.get(key);
                  }

                  @Override
                  public byte[] get(String key, long position, int length) {
                    fetched.addAndGet(length);
                    return super.get(key, position, length);
                  }
                });
    assertThat(metered.verifier().verify()).isEqualTo(new Report(List.of(), 0, 0, 1, 40));
    assertThat(fetched.get()).isEqualTo(Files.size(objectAt(0)) + Integer.BYTES);
  }
}
