package dev.lakestream.internal.compact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.Removal;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.testing.Race;
import dev.lakestream.testing.UnreliableMetadataStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

class MergeTest extends SmallFilesTest {
  @Test
  void changesNothingThatAnyReaderSees() {
    StreamDescriptor stream = create();
    long start = warehouse.storage().now();
    commitFiles(stream, 4);
    warehouse.write(stream, 0, "not json", "{ \"id\": 99 }");
    commitFiles(stream, 2);
    assertThat(plan(stream)).isEmpty();
    commitFiles(stream, 2);
    List<String> values = warehouse.values(stream, 0);
    List<Object> rows = tableIds();
    List<Long> thenEnds = Offsets.asOf(warehouse.storage(), stream, start + 3000);

    materializer().mergeAll(stream);

    assertThat(warehouse.indexRecords(stream, 0)).hasSize(1);
    assertThat(warehouse.values(stream, 0)).isEqualTo(values).hasSize(10);
    assertThat(tableIds()).isEqualTo(rows);
    assertThat(warehouse.tableColumn("s_dlt", "_stream_offset")).containsExactly(4L);
    assertThat(Offsets.asOf(warehouse.storage(), stream, start + 3000))
        .isEqualTo(thenEnds)
        .containsExactly(3L);
    Snapshot merge = warehouse.table("s").currentSnapshot();
    assertThat(merge.operation()).isEqualTo("replace");
    assertThat(merge.summary()).containsEntry("total-data-files", "1");
  }

  @Test
  void anIdleStreamIsMergedOnceAndThenCausesNoCommit() {
    StreamDescriptor stream = create();
    commitFiles(stream, 3);
    warehouse.clock.advance(Duration.ofHours(1));
    materializer().mergeAll(stream);
    long position = journal(stream).fetchLast().position();

    for (int pass = 0; pass < 3; pass++) {
      warehouse.clock.advance(Duration.ofHours(1));
      materializer().mergeAll(stream);
      materializer().applyRetention(stream);
    }

    assertThat(warehouse.indexRecords(stream, 0)).hasSize(1);
    assertThat(journal(stream).fetchLast().position()).isEqualTo(position).isEqualTo(4);
  }

  @Test
  void aLargeFileIsNotRewrittenForAFewSmallOnes() {
    StreamDescriptor stream = warehouse.create("s", "id INT, noise BYTES", "partitions", "1");
    byte[] noise = new byte[4 << 20];
    new Random(1).nextBytes(noise);
    warehouse.write(
        stream, 0, "{\"id\":null,\"noise\":\"" + Base64.getEncoder().encodeToString(noise) + "\"}");
    materializer().compactAll(stream);
    commitFiles(stream, 3);
    warehouse.clock.advance(Duration.ofHours(1));

    materializer().mergeAll(stream);

    assertThat(warehouse.indexRecords(stream, 0))
        .extracting(IndexRecord::endOffset)
        .containsExactly(1L, 4L);
  }

  @Test
  void aSlowMergeCommitsThoughAppendsKeepLanding() {
    StreamDescriptor stream = create();
    commitFiles(stream, 8);
    Removal merge = run(stream, plan(stream).get(0));
    commitFiles(stream, 3);

    materializer().commitMerges(stream, List.of(merge));

    assertThat(warehouse.indexRecords(stream, 0))
        .extracting(IndexRecord::endOffset)
        .containsExactly(8L, 9L, 10L, 11L);
    assertThat(tableIds()).isEqualTo(ids(0, 11));
  }

  @Test
  void ofOverlappingMergesOneCommitsWhateverTheStoreDoes() throws Exception {
    StreamDescriptor stream = create();
    for (int round = 0; round < 6; round++) {
      commitFiles(stream, 8);
      List<CompactedRange> ranges = plan(stream).get(0).ranges();
      long seed = round;
      Race.run(
          3,
          rival -> {
            Removal merge =
                run(stream, new MergeTask(stream.ref(), ranges.subList(rival, 4 + rival)));
            Materializer unreliable =
                warehouse
                    .throughMetadata(store -> new UnreliableMetadataStore(store, seed * 3 + rival))
                    .materializer();
            unreliable.commitMerges(stream, List.of(merge, merge));
            unreliable.commitMerges(stream, List.of(merge));
            return rival;
          });
      materializer().catchUp(stream);

      assertThat(warehouse.indexRecords(stream, 0)).hasSize(5 * (round + 1));
      assertThat(tableIds()).isEqualTo(ids(0, 8 * (round + 1)));
    }
    assertThat(warehouse.values(stream, 0)).hasSize(48).doesNotHaveDuplicates();
  }

  @Test
  void aFileThatWasBegunBeforeASweepIsNeverAdded() {
    StreamDescriptor stream = create();
    commitFiles(stream, 8);
    Removal merge = run(stream, plan(stream).get(0));
    warehouse.write(stream, 0, "{\"id\":8}");
    List<CompactedRange> compacted =
        Compactor.run(
            warehouse.storage(), stream, new CompactionTask(stream.ref(), 0, 8, 9), () -> false);
    warehouse.clock.advance(Duration.ofHours(2));

    journal(stream).sweep(warehouse.storage().now() - 1);
    materializer().commitMerges(stream, List.of(merge));
    materializer().commit(stream, compacted);

    assertThat(journal(stream).fetchLast().change().kind()).isEqualTo(Change.Kind.SWEEP);
    materializer().compactAll(stream);
    assertThat(tableIds()).isEqualTo(ids(0, 9));
  }

  @Test
  void aFormatThatIsSwitchedOnLaterIsFilledFromTheIndex() {
    StreamDescriptor stream = create();
    commitFiles(stream, 2);
    stream = warehouse.sound().streams().setOptions(stream.id(), Map.of("table.formats", "none"));
    assertThat(warehouse.iceberg().tableExists(TableIdentifier.of("default", "s"))).isFalse();
    commitFiles(stream, 6);
    materializer().mergeAll(stream);
    commitFiles(stream, 1);

    materializer()
        .catchUp(
            warehouse
                .sound()
                .streams()
                .setOptions(stream.id(), Map.of("table.formats", "Iceberg")));

    assertThat(tableIds()).isEqualTo(ids(0, 9));
    assertThat(warehouse.table("s").currentSnapshot().summary())
        .containsEntry("total-data-files", "2");
  }

  @Test
  void aTableRewrittenFromOutsideGetsNoRowTwiceAndCanBeRebuilt() throws IOException {
    StreamDescriptor stream = create();
    commitFiles(stream, 7);
    Table table = warehouse.table("s");
    DataFile ours = table.currentSnapshot().addedDataFiles(table.io()).iterator().next();
    String theirs = ours.location().replace("/_data/", "/");
    Files.copy(localPath(ours.location()), localPath(theirs));
    table
        .newRewrite()
        .deleteFile(ours)
        .addFile(DataFiles.builder(table.spec()).copy(ours).withPath(theirs).build())
        .commit();
    dataTable(stream).expire(Long.MAX_VALUE);
    assertThat(warehouse.table("s").snapshots()).hasSize(1);

    commitFiles(stream, 1);
    materializer().mergeAll(stream);
    commitFiles(stream, 1);

    assertThat(tableIds()).isEqualTo(ids(0, 9));
    assertThat(dataTable(stream).foreignCommit())
        .hasValueSatisfying(commit -> assertThat(commit).contains("replace"));

    warehouse.sound().tables().rebuild(stream);
    dataTable(stream).expire(Long.MAX_VALUE);

    assertThat(tableIds()).isEqualTo(ids(0, 9));
    assertThat(dataTable(stream).foreignCommit()).isEmpty();
    assertThat(dataTable(stream).fetchNamedObjects())
        .allMatch(key -> warehouse.storage().objects().findSize(key).isPresent())
        .filteredOn(key -> key.endsWith(".parquet"))
        .containsExactlyInAnyOrderElementsOf(
            warehouse.indexRecords(stream, 0).stream().map(IndexRecord::location).toList());
  }

  private static Path localPath(String uri) {
    return Path.of(uri.replaceFirst("^file:", ""));
  }

  private LakeTable dataTable(StreamDescriptor stream) {
    return warehouse.sound().tables().open(stream).get(0);
  }

  private List<MergeTask> plan(StreamDescriptor stream) {
    return new MergePlanner(warehouse.storage()).plan(stream);
  }

  private Removal run(StreamDescriptor stream, MergeTask task) {
    return Merger.run(warehouse.storage(), stream, task, () -> false).orElseThrow();
  }
}
