package dev.lakestream.internal.delta;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.table.FileChange;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.testing.ForwardingObjectStore;
import io.delta.kernel.internal.util.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeltaTableTest extends DeltaFixture {
  private static final String VACUUM = "{\"commitInfo\":{\"operation\":\"VACUUM END\"}}";

  @BeforeEach
  void createStream() {
    create("id INT");
  }

  @Test
  void holdsTheIndexsFilesAndCommitsNothingWhenIdle() {
    assertThat(read().files()).isEmpty();
    compactIds(1, 2);
    assertThat(read().files()).containsExactlyInAnyOrderElementsOf(indexedFiles());
    compact("{\"id\":\"three\"}");
    List<String> before = log().listKeys();

    materializer().compactAll(stream);
    materializer().applyRetention(stream);

    assertThat(log().listKeys()).hasSize(3).containsExactlyInAnyOrderElementsOf(before);
    assertThat(read().column("id")).containsExactlyInAnyOrder(1, 2);
    KernelReader deadLetters =
        KernelReader.latest(warehouse.folder.resolve(stream.deadLetterFolder()));
    assertThat(deadLetters.column("_stream_offset")).containsExactly(2L);
    assertThat(deadLetters.column("reason").toString()).contains("id");
  }

  @Test
  void aMergeChangesNoDataAndRetentionDoes() throws IOException {
    compactIds(1, 8);
    materializer().mergeAll(stream);

    assertThat(read().files()).hasSize(1).isEqualTo(indexedFiles());
    assertThat(read().column("id")).isEqualTo(ids(8));
    assertThat(values(9, "dataChange")).hasSize(9).containsOnly("false");

    set("table.retention", "1 d");
    warehouse.clock.advance(Duration.ofDays(2));
    compactIds(9, 9);
    materializer().applyRetention(stream);

    assertThat(read().column("id")).containsExactly(9);
    assertThat(values(11, "dataChange")).containsExactly("true");
    assertThat(warehouse.values(stream, 0)).hasSize(9);
  }

  @Test
  void keepsTheFilesOfOldVersionsUntilTheyExpire() {
    compactIds(1, 11);
    List<String> small = indexedFiles();
    warehouse.clock.advance(Duration.ofSeconds(1));
    long beforeMerge = warehouse.clock.millis();
    materializer().mergeAll(stream);
    long position = table().position();

    table().expire(beforeMerge);
    assertThat(versions()).containsExactly(10L, 11L, 12L);
    assertThat(KernelReader.at(folder(), 11).column("id"))
        .containsExactlyInAnyOrderElementsOf(ids(11));
    assertThat(table().fetchNamedObjects())
        .containsAll(small)
        .containsAll(indexedFiles())
        .containsAll(log().listKeys());

    table().expire(beforeMerge + 1);
    table().expire(beforeMerge + 1);
    assertThat(versions()).containsExactly(12L);
    assertThat(table().fetchNamedObjects())
        .containsAll(indexedFiles())
        .doesNotContainAnyElementsOf(small);
    assertThat(table().position()).isEqualTo(position);
    compactIds(12, 12);
    assertThat(read().column("id")).containsExactlyInAnyOrderElementsOf(ids(12));
  }

  @Test
  void aCheckpointOfManyBatchesReadsBackInBothEngines() throws IOException {
    List<String> adds =
        IntStream.range(0, 2500)
            .mapToObj(
                i ->
                    "{\"add\":{\"path\":\"_data/%d\",\"partitionValues\":{},\"size\":1,\"modificationTime\":1,\"dataChange\":true,\"tags\":{\"a\":null,\"b\":\"c\"}}}"
                        .formatted(i))
            .toList();
    commitAsOutsider(String.join("\n", adds));
    table().expire(Long.MAX_VALUE);

    assertThat(versions()).containsExactly(1L);
    assertThat(read().files()).hasSize(2500).doesNotHaveDuplicates();
    assertThat(table().fetchNamedObjects()).containsAll(read().files());
  }

  @Test
  void readsACheckpointThatAnotherEngineWrote() throws IOException {
    compactIds(1, 2);
    read().snapshot().writeCheckpoint(KernelReader.ENGINE);
    compactIds(3, 3);
    table().expire(Long.MAX_VALUE);

    assertThat(log().listKeys()).noneMatch(key -> key.contains("02."));
    assertThat(read().column("id")).containsExactlyInAnyOrder(1, 2, 3);
  }

  @Test
  void aCommitWhoseReplyIsLostIsNotRepeated() throws IOException {
    AtomicInteger puts = new AtomicInteger();
    compactThrough(
        (key, content) -> {
          puts.incrementAndGet();
          warehouse.storage().objects().putIfAbsent(key, content);
          throw UNAVAILABLE.error("The reply was lost");
        });

    assertThat(puts).hasValue(1);
    assertThat(versions()).containsExactly(0L, 1L);
    assertThat(values(1, "path")).hasSize(1);
  }

  @Test
  void aRivalThatCommitsFirstIsNotRepeated() {
    compactThrough(
        (key, content) -> {
          materializer().catchUp(stream);
          return warehouse.storage().objects().putIfAbsent(key, content);
        });

    assertThat(versions()).containsExactly(0L, 1L);
    assertThat(read().column("id")).containsExactly(1);
  }

  @Test
  void aZombieCommitsNothingEvenWhereItsVersionIsFreeAgain() {
    FileChange late = new FileChange(FileChange.Kind.APPEND, 99, List.of(), List.of());
    LakeTable beforeExpiry = table();
    LakeTable beforeRebuild = table();
    compactIds(1, 2);
    table().expire(Long.MAX_VALUE);
    assertFails(UNAVAILABLE, () -> beforeExpiry.apply(late), stream.folder());
    assertThat(versions()).containsExactly(2L);

    set("table.formats", "none");
    set("table.formats", "delta");
    assertFails(UNAVAILABLE, () -> beforeRebuild.apply(late), "replaced");
    assertThat(versions()).containsExactly(0L);
  }

  @Test
  void aFormatThatIsSwitchedOnLaterIsFilledWithTheSameFiles() {
    set("table.formats", "iceberg");
    assertThat(log().listKeys()).isEmpty();
    compactIds(1, 8);
    materializer().mergeAll(stream);
    compactIds(9, 9);

    set("table.formats", "iceberg,delta");
    materializer().catchUp(stream);

    assertThat(read().files()).hasSize(2).containsExactlyInAnyOrderElementsOf(indexedFiles());
    assertThat(read().column("id"))
        .containsExactlyInAnyOrderElementsOf(warehouse.tableColumn("orders", "id"));
    assertThat(folder().toFile().list()).as("what VACUUM sees").allMatch(n -> n.startsWith("_"));
  }

  @Test
  void aDroppedStreamsTableStaysAwayAndItsSuccessorStartsEmpty() {
    compactIds(1, 1);
    StreamDescriptor dropped = stream;
    warehouse.sound().streams().drop(stream.id());
    assertThatExceptionOfType(LakestreamException.class).isThrownBy(this::table);
    assertThat(log().listKeys()).isEmpty();

    create("id INT");
    assertThat(stream.folder()).isNotEqualTo(dropped.folder());
    assertThat(read().files()).isEmpty();
  }

  @Test
  void anOutsidersVacuumIsNoChange() throws IOException {
    compactIds(1, 1);
    commitAsOutsider(VACUUM);
    commitAsOutsider(VACUUM);
    table().expire(Long.MAX_VALUE);
    assertThat(table().foreignCommit()).isEmpty();
    compactIds(2, 2);
    assertThat(table().foreignCommit()).isEmpty();
  }

  @Test
  void aForeignCommitIsReportedUntilTheTableIsRebuilt() throws IOException {
    compactIds(1, 7);
    String path = values(1, "path").get(0);
    Files.copy(folder().resolve(path), folder().resolve("optimized.parquet"));
    JsonNode add = log().read(1).stream().filter(action -> action.has("add")).findAny().get();
    JsonNode metadata = log().read(0).stream().filter(a -> a.has("metaData")).findAny().get();
    commitAsOutsider(VACUUM);
    commitAsOutsider(
        "{\"remove\":{\"path\":\"%s\",\"dataChange\":false}}\n%s\n%s"
            .formatted(
                path,
                add.toString().replace(path, "optimized.parquet"),
                metadata.toString().replace("_stream_raw", "renamed")));

    compactIds(8, 8);
    materializer().mergeAll(stream);
    table().expire(Long.MAX_VALUE);
    assertThat(table().foreignCommit()).hasValue("version 9");
    assertThat(read().column("id")).containsExactlyInAnyOrderElementsOf(ids(8));
    assertThat(warehouse.values(stream, 0)).hasSize(8);

    warehouse.sound().tables().rebuild(stream);
    assertThat(table().foreignCommit()).isEmpty();
    assertThat(read().files()).hasSize(1).isEqualTo(indexedFiles());
    assertThat(read().snapshot().getSchema().fieldNames()).contains("_stream_raw");
  }

  @Test
  void aBrokenLogIsNamedWithItsFixAndLeavesTheStreamWhole() throws IOException {
    compactIds(1, 1);
    commitAsOutsider("{\"add\":");
    assertFails(UNAVAILABLE, () -> compactIds(2, 2), stream.folder(), "'table.formats'");
    assertThat(warehouse.values(stream, 0)).hasSize(2);

    set("table.formats", "none");
    set("table.formats", "delta");
    materializer().catchUp(stream);
    assertThat(read().column("id")).containsExactlyInAnyOrder(1, 2);
  }

  private void compactThrough(BiPredicate<String, byte[]> put) {
    warehouse.write(stream, 0, "{\"id\":1}");
    warehouse
        .throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public boolean putIfAbsent(String key, byte[] content) {
                    return put.test(key, content);
                  }
                })
        .materializer()
        .compactAll(stream);
  }

  private void commitAsOutsider(String actions) throws IOException {
    long version = versions().get(versions().size() - 1) + 1;
    String key = FileNames.deltaFile(stream.folder() + "/_delta_log", version);
    Files.writeString(warehouse.folder.resolve(key), actions, UTF_8);
  }

  private List<Long> versions() {
    return log().listEntries().stream().map(DeltaLog.Entry::version).distinct().toList();
  }

  private List<String> values(long version, String field) throws IOException {
    return log().read(version).stream()
        .flatMap(action -> action.findValuesAsText(field).stream())
        .toList();
  }

  private static List<Integer> ids(int last) {
    return IntStream.rangeClosed(1, last).boxed().toList();
  }
}
