package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SystemTablesTest extends OperateTest {

  private Instant later() {
    warehouse.clock.advance(Duration.ofMinutes(1));
    return Instant.ofEpochMilli(warehouse.storage().now());
  }

  @Test
  void partitionsAndObjectsDescribeTheFilesTheWalAndWhatIsVoidOrTrimmed() throws IOException {
    write(0, 2, 3);
    warehouse.write(stream, 0, "not json");
    warehouse.sound().materializer().compactAll(stream);
    Instant oldest = later();
    write(0, 9, 4);
    Instant newest = later();
    IndexRecord section = warehouse.index(stream, 0).findLast().orElseThrow();
    long bytes = section.value().payloadBytes();
    // The same put again, as when a client resends it.
    warehouse
        .storage()
        .metadata()
        .append(IndexKey.sequence(stream.log(0).logId()), section.value().toBytes(), 2, bytes);
    TrimMarks.raise(warehouse.storage(), stream.log(0), 4);

    assertThat(
            select(
                "partition_id start_offset end_offset kind record_count is_void is_trimmed",
                "objects"))
        .containsExactly(
            "0 0 3 parquet 2 false true",
            "0 0 3 dead-letter 1 false true",
            "0 3 5 wal 2 false false",
            "0 5 7 wal 2 true false");
    assertThat(select("min_record_time max_record_time append_time size_bytes", "objects").get(2))
        .isEqualTo("1970-01-01T00:00:04Z 1970-01-01T00:00:09Z " + oldest + " " + bytes);
    List<Path> files =
        select("location", "objects").stream()
            .map(uri -> Path.of(uri.replaceFirst("^file:", "")))
            .toList();
    assertThat(files).allSatisfy(file -> assertThat(file).isRegularFile());

    assertThat(select("partition_id first_offset compacted_offset end_offset", "partitions"))
        .containsExactly("0 4 3 7", "1 0 0 0");
    assertThat(select("wal_sections wal_bytes oldest_wal_time last_append_time", "partitions"))
        .containsExactly("2 " + 2 * bytes + " " + oldest + " " + newest, "0 0 null null");
    assertThat(select("parquet_files dead_letters parquet_bytes", "partitions"))
        .containsExactly("2 1 " + (Files.size(files.get(0)) + Files.size(files.get(1))), "0 0 0");
  }

  @Test
  void aLogWhoseOldestRecordsWereDeletedIsDescribedFromWhereItsIndexStarts() {
    stream =
        warehouse
            .sound()
            .streams()
            .setOptions(stream.id(), Map.of("retention", "1 h", "table.retention", "1 h"));
    cursors(0).store("slow", 0);
    for (int id = 0; id < 3; id++) {
      write(0, id);
      write(1, id);
      warehouse.sound().materializer().compactAll(stream);
    }
    for (int hour = 0; hour < 5; hour++) {
      warehouse.clock.advance(Duration.ofHours(1));
      warehouse.sound().materializer().applyRetention(stream);
    }
    write(0, 3);

    assertThat(
            select(
                "first_offset compacted_offset end_offset parquet_files wal_sections",
                "partitions"))
        .containsExactly("3 3 4 0 1", "3 3 3 0 0");
    assertThat(select("start_offset kind is_void", "objects")).containsExactly("3 wal false");
    assertThat(select("offset_lag is_trimmed", "cursors")).containsExactly("4 true");
  }

  @Test
  void aHalfAppliedCompactionOrMergeIsNotCountedTwice() {
    write(0, 1);
    write(0, 2);
    Warehouse crashing =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public void deleteRange(Key from, Key until) {
                    throw new IllegalStateException("crash");
                  }
                });
    assertThatThrownBy(() -> crashing.materializer().compactAll(stream))
        .hasStackTraceContaining("crash");

    assertThat(select("kind", "objects")).containsExactly("wal", "parquet");
    assertThat(select("compacted_offset wal_bytes oldest_wal_time", "partitions"))
        .startsWith("2 0 null");

    for (int id = 3; id <= 4; id++) {
      write(0, id);
      warehouse.sound().materializer().compactAll(stream);
    }
    warehouse.clock.advance(Duration.ofHours(1));
    assertThatThrownBy(() -> crashing.materializer().mergeAll(stream))
        .hasStackTraceContaining("crash");
    assertThat(select("start_offset end_offset", "objects")).containsExactly("0 2", "2 3", "0 4");
    assertThat(select("parquet_files", "partitions")).containsExactly("1", "0");
  }

  @Test
  void objectsFetchesTheIndexOnlyAsItsRowsAreTaken() {
    int sections = 1100;
    for (int i = 0; i < sections; i++) {
      warehouse
          .index(stream, 0)
          .append(
              new WalSection("o" + i, true, 9, List.of(1), 0, 9, 0, 1, 0, 0), i, Long.MAX_VALUE);
    }
    AtomicInteger fetched = new AtomicInteger();
    Warehouse counting =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public List<Entry> scan(Key from, Key until, int limit) {
                    List<Entry> page = super.scan(from, until, limit);
                    fetched.addAndGet(page.size());
                    return page;
                  }
                });
    Iterator<ResultRow> rows =
        SystemTables.find(counting.streams(), "default", "events$objects")
            .orElseThrow()
            .read(counting);
    fetched.set(0);

    assertThat(rows.next().get(1)).isEqualTo(0L);
    assertThat(fetched.get()).isBetween(1, sections - 1);
    assertThat(rows).toIterable().hasSize(sections - 1);
  }

  @Test
  void cursorsShowTheirLagAndWhetherTheyHaveMissedRecords() {
    write(0, 1, 2, 3);
    write(1, 4);
    cursors(0).store("z/ü", 3);
    cursors(0).store("billing", 1);
    cursors(1).store("billing", 0);
    TrimMarks.raise(warehouse.storage(), stream.log(0), 2);

    assertThat(
            select(
                "cursor_name partition_id next_offset end_offset offset_lag is_trimmed", "cursors"))
        .containsExactly("billing 0 1 3 2 true", "billing 1 0 1 1 false", "z/ü 0 3 3 0 false");
  }

  @Test
  void stagingShowsEachUnfinishedTransactionOldestFirst() {
    warehouse.sound().transactions().commit(prepare());
    PreparedCommit prepared = prepare();
    stage().close();
    decide();
    later();
    try (StagedWriter unused = stage()) {
      assertThat(select("state age_seconds record_count", "staging"))
          .containsExactly("prepared 64 2", "aborted 62 null", "decided 61 2", "open 1 null");
      assertThat(select("size_bytes", "staging")).last().asString().matches("[1-9][0-9]+");
      assertThat(select("transaction_id", "staging")).startsWith(prepared.stagingId());
      assertThat(prepared.stagingId()).startsWith(select("writer_id", "staging").get(0));
    }
  }

  @Test
  void onlyAStreamThatExistsHasTablesAndTheyDoNotOutliveIt() {
    for (String name : List.of("events", "events$", "events$nope", "no$objects", "a b$objects")) {
      assertThat(SystemTables.find(warehouse.sound().streams(), "default", name))
          .as(name)
          .isEmpty();
    }
    SystemTableRef table =
        SystemTables.find(warehouse.sound().streams(), "default", "events$OBJECTS").orElseThrow();
    warehouse.sound().streams().drop(stream.id());
    createStream();

    assertFails(NOT_FOUND, () -> table.read(warehouse.sound()), "was dropped");
  }
}
