package dev.lakestream.internal.compact;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.WarehouseTest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest extends WarehouseTest {
  private List<CompactedRange> compact(StreamDescriptor stream, List<CompactionTask> tasks) {
    return tasks.stream()
        .flatMap(task -> Compactor.run(warehouse.storage(), stream, task, () -> false).stream())
        .toList();
  }

  private List<CompactedRange> compactUncommitted(StreamDescriptor stream) {
    return compact(stream, new CompactionPlanner(warehouse.storage()).planAll(stream));
  }

  private List<Object> whole(StreamDescriptor stream) {
    return warehouse.records(stream, 0).stream()
        .<Object>map(
            r ->
                List.of(
                    r.offset(),
                    r.timestampMillis(),
                    Arrays.toString(r.key()),
                    Arrays.toString(r.value()),
                    r.headers()))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void neverChangesWhatAReadReturns(long seed) {
    Random random = new Random(seed);
    StreamDescriptor stream =
        warehouse
            .sound()
            .streams()
            .create(
                StreamId.parse("events"),
                new StreamSpec(
                    RandomRows.columns(random),
                    Map.of("partitions", "1", "wal.compression", seed % 2 == 0 ? "zstd" : "lz4"),
                    null,
                    Map.of()));
    StructVector rows = RandomRows.rows(stream.schema().columns(), 200, random);
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      for (int row = 0; row < rows.size(); row++) {
        ByteBuilder value = new ByteBuilder(0);
        stream.codec(1).encode(rows, row, value);
        int kind = random.nextInt(8);
        if (kind < 2) {
          value.write(kind == 0 ? ' ' : '}');
        }
        byte[] key = random.nextBoolean() ? null : new byte[random.nextInt(3)];
        List<Header> headers = Collections.nCopies(random.nextInt(3), new Header("é", key));
        writer.append(
            0,
            random.nextInt(1 << 30),
            key,
            key == null ? 0 : key.length,
            kind == 2 ? null : value.array(),
            value.size(),
            headers);
        if (random.nextInt(30) == 0) {
          writer.flush();
        }
      }
      writer.flush();
    }
    List<Column> columns = stream.schema().tableColumns();
    List<Object> records = whole(stream);
    List<Object> typed = warehouse.rows(stream, 0, columns, ScanListener.NONE);

    warehouse.sound().materializer().compactAll(stream);

    assertThat(warehouse.indexRecords(stream, 0))
        .singleElement()
        .extracting(IndexRecord::compacted)
        .isNotNull();
    assertThat(whole(stream)).hasSize(200).isEqualTo(records);
    assertThat(warehouse.rows(stream, 0, columns, ScanListener.NONE)).isEqualTo(typed);
    assertThat(warehouse.tableColumn("events", "_stream_offset")).hasSameSizeAs(typed);
    assertThat(warehouse.tableColumn("events_dlt", "reason"))
        .hasSize(200 - typed.size())
        .isNotEmpty();
  }

  @Test
  void aBadRecordBecomesADeadLetterWithItsBytesPositionAndReason() {
    StreamDescriptor stream =
        warehouse.create("orders", "id INT, amount DECIMAL(4,2)", "partitions", "2");
    String bad = "{\"id\":2,\"amount\":1.005}";
    warehouse.write(stream, 1, "{\"id\":1,\"amount\":1.00}", bad, "{\"id\":3,\"undeclared\":true}");
    for (int round = 0; round < 2; round++) {
      List<Long> leftOut = new ArrayList<>();
      ScanListener listener =
          new ScanListener() {
            @Override
            public void onDeadLetter(LogRef log, long offset, String reason) {
              leftOut.add(offset);
            }
          };
      // The column that is bad is not even asked for.
      assertThat(warehouse.rows(stream, 1, stream.schema().tableColumns().subList(0, 1), listener))
          .containsExactly(List.of(1L), List.of(3L));
      assertThat(leftOut).containsExactly(1L);
      warehouse.sound().materializer().compactAll(stream);
    }
    assertThat(warehouse.tableColumn("orders_dlt", "_stream_raw"))
        .containsExactly(ByteBuffer.wrap(bad.getBytes(UTF_8)));
    assertThat(warehouse.tableColumn("orders_dlt", "_stream_partition")).containsExactly(1);
    assertThat(warehouse.tableColumn("orders_dlt", "_stream_offset")).containsExactly(1L);
    assertThat(warehouse.tableColumn("orders_dlt", "reason"))
        .singleElement()
        .asString()
        .contains("amount", "1.005");
    assertThat(warehouse.tableColumn("orders", "_stream_raw"))
        .extracting(Objects::isNull)
        .containsExactly(true, false);
  }

  @Test
  void badRecordsCanBeSetToFail() {
    StreamDescriptor stream =
        warehouse.create("orders", "id INT", "partitions", "1", "bad-records", "fail");
    warehouse.write(stream, 0, "{\"id\":1}", "oops");
    assertFails(
        INVALID,
        () -> warehouse.sound().materializer().compactAll(stream),
        "offset 1",
        "default.orders",
        "bad-records");
    assertFails(INVALID, () -> warehouse.rows(stream, 0, List.of(), ScanListener.NONE), "offset 1");
    assertThat(warehouse.values(stream, 0)).hasSize(2);
  }

  @Test
  void logicalReplayKeepsNoSecondCopyOfAValue() {
    StreamDescriptor stream =
        warehouse.create("orders", "id INT", "partitions", "1", "replay", "logical");
    warehouse.write(stream, 0, "{ \"id\": 1, \"other\": 2 }");
    warehouse.sound().materializer().compactAll(stream);
    assertThat(warehouse.values(stream, 0)).containsExactly("{\"id\":1}");
  }

  @Test
  void aHalfAppliedSwapReadsTheSameAndIsFinishedLater() {
    StreamDescriptor stream =
        warehouse.create("events", "v STRING", "format", "raw", "partitions", "1");
    List.of("a", "b", "c").forEach(value -> warehouse.write(stream, 0, value));
    Warehouse crashing =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public void deleteRange(Key from, Key until) {
                    throw new IllegalStateException("crash");
                  }
                });
    assertThatThrownBy(() -> crashing.materializer().compactAll(stream)).hasMessage("crash");
    assertThat(warehouse.indexRecords(stream, 0))
        .extracting(IndexRecord::baseOffset)
        .containsExactly(0L, 1L, 0L);
    assertThat(warehouse.values(stream, 0)).containsExactly("a", "b", "c");

    warehouse.sound().materializer().catchUp(stream);
    assertThat(warehouse.indexRecords(stream, 0)).hasSize(1);
    assertThat(warehouse.tableColumn("events", "v")).containsExactly("a", "b", "c");
  }

  @Test
  void theJournalTakesOneOfTwoRivalsAndTheLoserPlansAgain() {
    StreamDescriptor stream =
        warehouse.create("events", "v STRING", "format", "raw", "partitions", "1");
    CompactionPlanner loser = new CompactionPlanner(warehouse.storage());
    warehouse.write(stream, 0, "a");
    List<CompactedRange> winning = compactUncommitted(stream);
    warehouse.write(stream, 0, "b");
    List<CompactedRange> losing = compact(stream, loser.planAll(stream));
    Materializer materializer = warehouse.sound().materializer();

    materializer.commit(stream, winning);
    assertThat(materializer.commit(stream, losing)).isEmpty();
    materializer.commit(stream, winning);
    assertThat(warehouse.tableColumn("events", "v")).containsExactly("a");

    materializer.commit(stream, compact(stream, loser.planAll(stream)));
    assertThat(warehouse.tableColumn("events", "v")).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void aRangeWaitsForTheOneBeforeIt() {
    StreamDescriptor stream =
        warehouse.create(
            "events",
            "v STRING",
            "format",
            "raw",
            "partitions",
            "1",
            "table.target-file-size",
            "1");
    List.of("a", "b").forEach(value -> warehouse.write(stream, 0, value));
    List<CompactedRange> ranges = compactUncommitted(stream);
    Materializer materializer = warehouse.sound().materializer();
    assertThat(materializer.commit(stream, ranges.subList(1, 2))).isEqualTo(ranges.subList(1, 2));
    assertThat(warehouse.tableColumn("events", "v")).isEmpty();
    assertThat(materializer.commit(stream, List.of(ranges.get(1), ranges.get(0)))).isEmpty();
    assertThat(warehouse.values(stream, 0)).containsExactly("a", "b");
  }

  @Test
  void plansByFreshnessAndSizeAndNothingTwice() {
    StreamDescriptor stream =
        warehouse.create(
            "events",
            "v STRING",
            "format",
            "raw",
            "partitions",
            "2",
            "table.target-file-size",
            "1 KB");
    CompactionPlanner planner = new CompactionPlanner(warehouse.storage());
    warehouse.write(stream, 0, "small");
    warehouse.write(
        stream,
        1,
        Stream.generate(() -> UUID.randomUUID().toString()).limit(200).toArray(String[]::new));
    assertThat(planner.planDue(stream))
        .containsExactly(new CompactionTask(stream.ref(), 1, 0, 200));
    warehouse.clock.advance(Duration.ofSeconds(31));
    assertThat(planner.planDue(stream)).containsExactly(new CompactionTask(stream.ref(), 0, 0, 1));
    assertThat(planner.planDue(stream)).isEmpty();
  }
}
