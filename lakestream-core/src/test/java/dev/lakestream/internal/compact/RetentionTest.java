package dev.lakestream.internal.compact;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.read.plan.ScanPlanner;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.Vectors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class RetentionTest extends SmallFilesTest {
  private static final Duration DAY = Duration.ofDays(1);

  @Test
  void nothingIsTrimmedBeforeTheTableHasIt() {
    StreamDescriptor stream = create("retention", "1 h");
    warehouse.write(stream, 0, "{\"id\":0}", "{\"id\":1}");
    warehouse.clock.advance(DAY);
    settle(stream);
    assertThat(earliest(stream)).isZero();

    materializer().compactAll(stream);
    settle(stream);

    assertThat(earliest(stream)).isEqualTo(2);
    assertThat(tableIds()).isEqualTo(ids(0, 2));
    assertThat(files(stream)).hasSize(1);
  }

  @Test
  void streamAndTableEachKeepTheirOwnSpanAndTheIndexTheLonger() {
    StreamDescriptor stream = create("retention", "4 d", "table.retention", "2 d");
    commitFiles(stream, 6, DAY);
    settle(stream);

    assertThat(earliest(stream)).isEqualTo(2);
    assertThat(tableIds()).isEqualTo(ids(4, 6));
    assertThat(warehouse.index(stream, 0).find(0).orElseThrow().baseOffset()).isEqualTo(2);
    assertFails(
        DATA_LOSS, () -> read(stream, 1, TrimPolicy.FAIL), "offset 1", "starts at offset 2");
    assertThat(read(stream, 0, TrimPolicy.SKIP)).containsExactly(2L, 3L, 4L, 5L);
  }

  @Test
  void aReadThatHasBegunOutlivesATrimByTheGracePeriod() {
    StreamDescriptor stream = create("retention", "1 d", "table.formats", "none");
    commitFiles(stream, 3, DAY.plusSeconds(1));

    materializer().applyRetention(stream);
    warehouse.clock.advance(Duration.ofMinutes(59));
    materializer().applyRetention(stream);

    assertThat(earliest(stream)).isEqualTo(2);
    assertThat(read(stream, 0, TrimPolicy.FAIL)).containsExactly(0L, 1L, 2L);
    settle(stream);
    assertFails(DATA_LOSS, () -> read(stream, 0, TrimPolicy.FAIL), "starts at offset 2");
  }

  @Test
  void anEmptiedLogKeepsNoFileAndCountsOn() {
    StreamDescriptor stream = create("retention", "1 h", "table.retention", "1 h");
    commitFiles(stream, 3);
    settle(stream);
    long position = journal(stream).fetchLast().position();
    settle(stream);

    assertThat(journal(stream).fetchLast().position()).isEqualTo(position);
    assertThat(files(stream)).isEmpty();
    assertThat(tableIds()).isEmpty();

    commitFiles(stream, 1);
    assertThat(read(stream, earliest(stream), TrimPolicy.FAIL)).containsExactly(3L);
    assertThat(tableIds()).containsExactly(3);
    settle(stream);
    assertThat(warehouse.index(stream, 0).find(0).orElseThrow().baseOffset()).isEqualTo(3);
  }

  @Test
  void aStaleTrimMarkDoesNotHideThatRecordsWereDeleted() {
    StreamDescriptor stream = create("retention", "1 h", "table.formats", "none");
    commitFiles(stream, 1);
    settle(stream);

    warehouse
        .storage()
        .metadata()
        .delete(
            new Key("/mark-deleted-offsets/" + stream.log(0).logId(), "" + stream.log(0).logId()));

    assertThat(earliest(stream)).isZero();
    assertFails(DATA_LOSS, () -> read(stream, 0, TrimPolicy.FAIL), "starts at offset 1");
  }

  @Test
  void aSizeLimitKeepsAtLeastThatManyBytes() {
    StreamDescriptor stream = create();
    commitFiles(stream, 6);
    long twoFiles = files(stream).subList(4, 6).stream().mapToLong(ParquetObject::size).sum();

    materializer()
        .applyRetention(
            warehouse
                .sound()
                .streams()
                .setOptions(stream.id(), Map.of("retention.bytes", "" + (twoFiles + 1))));

    assertThat(earliest(stream)).isEqualTo(3);
  }

  @Test
  void whatAnUnfinishedCommitMustSearchIsNeitherDeletedNorForgotten() {
    StreamDescriptor stream = create("retention", "1 h", "table.formats", "none");
    commitFiles(stream, 1);
    PreparedCommit commit;
    try (StagedWriter writer =
        new StagedWriter(warehouse.storage(), stream, UUID.randomUUID(), 0)) {
      TestWarehouse.append(writer, 0, "{\"id\":100}");
      commit = writer.prepare().orElseThrow();
    }
    Warehouse crashing =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public void delete(Key key) {
                    throw DATA_LOSS.error("injected: crash before the transaction is removed");
                  }
                });
    assertFails(DATA_LOSS, () -> crashing.transactions().commit(commit), "injected");
    materializer().compactAll(stream);
    commitFiles(stream, 2);
    settle(stream);
    assertThat(warehouse.index(stream, 0).find(0).orElseThrow().baseOffset()).isEqualTo(1);

    warehouse.sound().transactions().commit(commit);
    assertThat(warehouse.index(stream, 0).fetchEndOffset()).isEqualTo(4);

    materializer().applyRetention(stream);
    assertThat(files(stream)).hasSize(3);
    settle(stream);
    assertThat(files(stream)).isEmpty();
  }

  /** Enough passes, far enough apart, for every wait to end. */
  private void settle(StreamDescriptor stream) {
    for (int pass = 0; pass < 4; pass++) {
      warehouse.clock.advance(Duration.ofHours(1));
      materializer().applyRetention(stream);
    }
  }

  private long earliest(StreamDescriptor stream) {
    return Offsets.earliest(warehouse.storage(), stream).get(0);
  }

  private List<ParquetObject> files(StreamDescriptor stream) {
    return warehouse
        .index(stream, 0)
        .records(journal(stream).fetchLast().indexStart(stream.log(0).logId()), LogIndex.UNBOUNDED)
        .flatMap(record -> record.compacted().range().files().stream())
        .toList();
  }

  /** The offsets from there on, planned and read as a batch query is. */
  private List<Object> read(StreamDescriptor stream, long from, TrimPolicy policy) {
    LogSlice slice = new LogSlice(stream, 0, from, warehouse.index(stream, 0).fetchEndOffset());
    List<Object> offsets = new ArrayList<>();
    for (ScanPlanner.Piece piece : ScanPlanner.cut(warehouse.storage(), List.of(slice), 1)) {
      try (StreamScanner<RecordBatch> scanner =
          StreamScanner.ofRecords(warehouse.storage(), policy, ScanListener.NONE)) {
        scanner.add("", slice.between(piece.from(), piece.until()));
        for (Fetched<RecordBatch> step = scanner.take(); step != null; step = scanner.take()) {
          offsets.addAll(step.batch() == null ? List.of() : Vectors.toJava(step.batch().offsets()));
        }
      }
    }
    return offsets;
  }
}
