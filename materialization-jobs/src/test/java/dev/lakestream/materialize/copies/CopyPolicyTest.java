package dev.lakestream.materialize.copies;

import static dev.lakestream.materialize.copies.CopyLake.record;
import static dev.lakestream.materialize.copies.TargetContract.put;
import static dev.lakestream.materialize.copies.TargetContract.puts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.materialize.internal.copy.CopyTask;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The options that mean the same for every target. */
@Timeout(120)
class CopyPolicyTest {
  private CopyLake lake;

  @BeforeEach
  void openLake(@TempDir Path folder) {
    lake = new CopyLake(folder);
  }

  @AfterEach
  void closeLake() throws IOException {
    lake.close();
  }

  private void create(String... options) {
    lake.create(
        "id INT NOT NULL, name STRING",
        Stream.concat(Stream.of("partitions=1", "copy.c.target=iceberg"), Stream.of(options))
            .toArray(String[]::new));
  }

  private List<String> rows(String... columns) throws IOException {
    return IcebergRows.of(IcebergRows.table(lake, "orders_c"), columns);
  }

  private List<String> userColumns() {
    return IcebergRows.table(lake, "orders_c").schema().columns().stream()
        .map(field -> field.name())
        .filter(name -> !name.startsWith("_"))
        .toList();
  }

  @Test
  void aNamespaceGivesDefaultsThatAStreamOverridesOrDrops() throws IOException {
    lake.catalog.replaceNamespaceProperties(
        lake.id.namespace(),
        CopyLake.options(
            "copy.c.target=iceberg",
            "copy.c.table=${stream.namespace}.{stream.property.partitions}_{stream.name}",
            "copy.c.start=latest",
            "copy.d.target=delta"));
    lake.create(TargetContract.COLUMNS, "copy.c.start=earliest", "copy.d.enabled=false");
    lake.write(put(1, "a"));
    assertThat(
            lake.status("c", "table_name", "copy_target", "copy_state", "is_behind", "offset_lag"))
        .containsExactly(lake.id.namespace() + ".3_orders", "iceberg", "waiting", "true", "1");
    lake.copy("c");

    assertThat(IcebergRows.of(IcebergRows.table(lake, "3_orders"), "id")).containsExactly("1");
    assertThat(lake.status("c", "copy_state", "is_behind", "offset_lag", "last_error"))
        .containsExactly("running", "false", "0", "null");
    assertThat(lake.status("d", "copy_state")).isEmpty();
    assertThat(lake.task("d", true).turn()).isInstanceOf(CopyTask.Gone.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "earliest|0 1 2 3",
        "LATEST|3",
        "2026-01-31 08:00:01Z|1 2 3",
        "2026-01-31T09:00:02+01:00|2 3",
        "2026-01-31 13:30:02+0530|2 3",
        "2030-01-01 00:00:00Z|3",
        "partition:0, offset:2|2 3"
      })
  void startsWhereItIsTold(String start, String ids) throws IOException {
    create("copy.c.start=" + start);
    long first = Instant.parse("2026-01-31T08:00:00Z").toEpochMilli();
    lake.append(
        IntStream.range(0, 3)
            .mapToObj(id -> put(id, "a").withTimestamp(first + id * 1000L))
            .toList());
    lake.copy("c");
    lake.write(put(3, "a"));
    lake.copy("c");
    assertThat(rows("id")).containsExactlyInAnyOrder(ids.split(" "));
  }

  @Test
  void aPausedCopyHoldsRetentionBackUntilItResumesOrIsDropped() throws IOException {
    create("retention=1 h", "copy.d.target=delta");
    lake.write(puts(0, 3, "a"));
    CopyTask running = lake.task("c", false);
    CopyLake.succeed(running);
    lake.set("copy.c.paused=true");
    lake.write(puts(3, 6, "a"));
    CopyLake.succeed(running);
    assertThat(lake.status("c", "copy_state", "offset_lag")).containsExactly("paused", "3");

    lake.skip(Duration.ofHours(2));
    assertThat(startAfterRetention()).isEqualTo(0);
    lake.set("copy.d.enabled=false");
    assertThat(startAfterRetention()).isEqualTo(3);
    lake.set("copy.c.paused=false");
    CopyLake.succeed(running);
    assertThat(startAfterRetention()).isEqualTo(6);
    assertThat(rows("id")).hasSize(6);
  }

  private long startAfterRetention() {
    lake.warehouse.materializer().applyRetention(lake.stream());
    return Offsets.earliest(lake.warehouse.storage(), lake.stream()).get(0);
  }

  @Test
  void trimmedRecordsStopItUnlessItMaySkipThem() throws IOException {
    create();
    lake.copy("c");
    lake.write(puts(0, 5, "a"));
    TrimMarks.raise(lake.warehouse.storage(), lake.stream().log(0), 3);
    assertThat(lake.failureOf("c"))
        .contains("from offset 0: it was trimmed", "'copy.c.skip-trimmed-offsets'");

    lake.set("copy.c.skip-trimmed-offsets=true");
    lake.copy("c");
    assertThat(rows("id")).containsExactlyInAnyOrder("3", "4");
    assertThat(lake.status("c", "copy_left_out", "copy_state")).containsExactly("3", "running");
  }

  @ParameterizedTest
  @ValueSource(strings = {"skip", "log", "dead-letter"})
  void aBadRecordSuspendsItUntilItIsToldWhatToDo(String onError) throws IOException {
    create("copy.c.on-error=suspend");
    lake.write(put(0, "a"), record("k", "{'id':'x'}"), put(2, "a"));
    assertThat(lake.failureOf("c"))
        .contains("offset 1 of partition 0", "does not fit INT", "'copy.c.on-error'");
    assertThat(lake.status("c", "copy_state", "last_error")).first().isEqualTo("failing");

    lake.set("copy.c.on-error=" + onError);
    if (onError.equals("dead-letter")) {
      lake.set("copy.c.dead-letter-table=bad_{stream.name}");
    }
    lake.copy("c");
    assertThat(rows("id")).containsExactlyInAnyOrder("0", "2");
    assertThat(lake.status("c", "copy_left_out", "last_error")).containsExactly("1", "null");
    assertThat(
            lake.warehouse.storage().objects().listFolders("copies/iceberg/" + lake.id.namespace()))
        .hasSize(onError.equals("dead-letter") ? 2 : 1)
        .allMatch(folder -> folder.contains("/orders_c-") || folder.contains("/bad_orders-"));
  }

  @Test
  void commitsAreOfTheBatchSizeAndKeepTheirInterval() throws IOException {
    create("copy.c.batch-size=2", "copy.c.commit-interval=1 min");
    lake.write(puts(0, 5, "a"));
    CopyTask running = lake.task("c", false);
    CopyLake.succeed(running);
    assertThat(IcebergRows.table(lake, "orders_c").snapshots())
        .extracting(snapshot -> snapshot.summary().get("added-records"))
        .containsExactly("2", "2", "1");

    lake.write(put(5, "a"));
    CopyLake.succeed(running);
    assertThat(rows("id")).hasSize(5);
    lake.skip(Duration.ofMinutes(1));
    CopyLake.succeed(running);
    assertThat(rows("id")).hasSize(6);
  }

  @Test
  void retriesDoubleTheirDelayAndEndOrStartOverWhenTheOptionsChange() {
    create("copy.c.max-retries=2", "copy.c.retry-delay=20 s");
    AtomicInteger tries = new AtomicInteger();
    lake.wrap =
        target ->
            Hooks.around(
                target,
                method -> {
                  if (method.equals("bookmark")) {
                    throw new IOException("Down " + tries.incrementAndGet());
                  }
                },
                method -> {});
    CopyTask pass = lake.task("c", true);
    for (int seconds : List.of(20, 40)) {
      assertThat(((CopyTask.Again) pass.turn()).delay().toSeconds())
          .isBetween(seconds - 5L, (long) seconds);
      assertThat(pass.turn()).isInstanceOf(CopyTask.Again.class);
      lake.skip(Duration.ofSeconds(seconds));
    }
    assertThat(pass.turn()).isInstanceOf(CopyTask.Rest.class);
    lake.skip(Duration.ofHours(1));
    assertThat(pass.turn()).isInstanceOf(CopyTask.Rest.class);
    assertThat(lake.status("c", "last_error")).containsExactly("Down 3");
    lake.set("copy.c.max-retries=3");
    pass.turn();
    assertThat(tries).hasValue(4);
  }

  @Test
  void changesThatAreNotAllowedAreNotMadeOrStopIt() throws IOException {
    create("copy.c.evolution=none", "copy.c.schema-version=1", "copy.c.mode=upsert");
    lake.alter(
        columns ->
            columns
                .add(List.of(), Column.of("city", ColumnType.STRING, true))
                .rename(List.of("name"), "title")
                .move(List.of("title"), null));
    lake.write(record("k", "{'id':1,'title':'a','city':'Oslo'}"));
    lake.copy("c");
    assertThat(userColumns()).containsExactly("id", "name");

    lake.alter(columns -> columns.retype(List.of("id"), ColumnType.BIGINT));
    assertThat(lake.failureOf("c"))
        .contains("widened column 'id' to BIGINT", "Add widen to option 'copy.c.evolution'");
    lake.set("copy.c.evolution=widen,add");
    lake.alter(columns -> columns.nullable(List.of("id"), true).drop(List.of("title")));
    assertThat(lake.failureOf("c")).contains("made column 'id' nullable", "Add relax");
    lake.set("copy.c.evolution=widen,add,relax");
    lake.alter(columns -> columns.add(List.of(), Column.of("name", ColumnType.INT, true)));
    lake.write(record("l", "{'name':7}"));
    lake.copy("c");

    assertThat(userColumns()).containsExactly("id", "name", "city", "name_104");
    assertThat(rows("id", "name", "name_104")).containsExactlyInAnyOrder("1|a|null", "null|null|7");
  }

  @Test
  void aColumnThatIsAddedDuringATurnLosesNoValue() throws IOException {
    create("copy.c.retry-delay=0 s");
    lake.write(put(0, "a"));
    AtomicBoolean altered = new AtomicBoolean();
    Hooks.Hook mergeNewerRecordsIn =
        method -> {
          if (method.equals("define") && altered.compareAndSet(false, true)) {
            lake.alter(
                columns -> columns.add(List.of(), Column.of("city", ColumnType.STRING, true)));
            IntStream.range(1, 12)
                .forEach(id -> lake.write(record("k", "{'id':" + id + ",'city':'Oslo'}")));
            lake.warehouse.materializer().mergeAll(lake.stream());
          }
        };
    lake.wrap = target -> Hooks.around(target, method -> {}, mergeNewerRecordsIn);
    CopyTask running = lake.task("c", false);
    assertThat(CopyLake.runOut(running).orElseThrow()).hasMessageContaining("columns are changing");
    CopyLake.succeed(running);
    assertThat(rows("city")).hasSize(12).containsOnlyOnce("null");
  }

  @Test
  void whatPlacesRowsIsFixedButItsColumnsCanBeRenamed() throws IOException {
    create("copy.c.partition-by=name");
    lake.write(put(0, "a"));
    lake.copy("c");
    lake.alter(columns -> columns.rename(List.of("name"), "title"));
    lake.set("copy.c.batch-size=5");
    lake.copy("c");
    lake.set("copy.c.partition-by=TITLE");
    lake.copy("c");
    lake.alter(columns -> columns.drop(List.of("title")));
    lake.write(record("k", "{'id':1}"));
    lake.copy("c");
    assertThat(rows("id", "title")).containsExactlyInAnyOrder("0|a", "1|null");

    lake.set("copy.c.partition-by=id");
    assertThat(lake.failureOf("c")).contains("partition-by=TITLE", "these options are fixed");
  }

  @Test
  void eventsInsideAPayloadAreKeyedByTheirRecordsKey() throws IOException {
    lake.create(
        "payload ROW<before ROW<id INT>, after ROW<id INT>, op STRING>",
        "copy.c.target=iceberg",
        "copy.c.mode=cdc");
    lake.write(
        record("a", "{'payload':{'op':'c','after':{'id':1}}}"),
        record("b", "{'payload':{'op':'c','after':{'id':2}}}"),
        record("a", "{'payload':{'op':'d'}}"));
    lake.copy("c");
    assertThat(rows("id", "_stream_key")).containsExactly("2|b");
  }

  @Test
  void anAppendingCopyFollowsNewPartitions() throws IOException {
    create();
    lake.copy("c");
    lake.set("partitions=2");
    lake.write(put(1, "a").withPartition(1));
    lake.copy("c");
    assertThat(rows("_stream_partition", "id")).containsExactly("1|1");
  }

  @Test
  void aConnectionKeepsTablesElsewhere() throws IOException {
    create("copy.c.connection=other", "copy.d.target=delta", "copy.e.target=nope");
    lake.write(put(1, "a"));
    assertThat(lake.failureOf("c"))
        .contains("Set 'connection.other.warehouse' in its --copies file");
    assertThat(lake.failureOf("e"))
        .contains("no target 'nope', only delta, iceberg", "--target-jar");

    Path other = lake.folder.resolve("other");
    lake.connect(
        List.of("connection.other.warehouse=" + other, "connection.delta.warehouse=" + other));
    lake.copy("c");
    lake.copy("d");
    assertThat(List.of(lake.status("c", "location").get(0), lake.status("d", "location").get(0)))
        .allMatch(uri -> uri.contains(other + "/copies/"));
    assertThat(other.resolve("iceberg.db")).exists();
    assertThat(lake.warehouse.storage().objects().list("copies")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "copy.c.mod=upsert|Unknown option 'copy.c.mod'",
        "copy.c=iceberg|Write copy.NAME.OPTION",
        "copy.c.mode=merge|Cannot set option 'copy.c.mode' to 'merge'",
        "copy.d.mode=upsert|Set option 'copy.d.target'",
        "copy.c.primary-key=id|would have no effect, since its mode is append",
        "copy.c.partition-by=day(name)|Cannot apply day to column 'name'",
        "copy.c.partition-by=bucket(id)|It must be columns, or year(c)",
        "copy.c.partition-by=bucket(2, id), bucket(4, id)|uses a column twice",
        "copy.c.sort-by=missing|Cannot use 'missing' in option 'copy.c.sort-by'",
        "copy.c.start=2026-01-31|a time with its offset",
        "copy.c.table={stream.nme}|whose variables are",
        "copy.c.table={stream.property.retention}|option 'retention' of stream",
        "copy.c.mode=cdc|needs the columns before ROW",
        "copy.c.properties.s3.secret-access-key=hunter2|Give credentials to the job",
        "copy.c.password=hunter2|Unknown option 'copy.c.password'"
      })
  void aWrongOptionIsRefusedWhenItIsSet(String option, String message) {
    create();
    Map<String, String> before = lake.stream().options();
    assertThatThrownBy(() -> lake.set(option))
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
    assertThat(lake.stream().options()).isEqualTo(before);
  }

  @Test
  void keysMustStayInTheirPartitionsAndStreamsInTheirTables() {
    create("key.fields=id", "copy.c.mode=upsert");
    assertThatThrownBy(() -> lake.set("partitions=2"))
        .hasMessageContaining("its copy c keeps the latest row");
    assertThatThrownBy(() -> lake.set("copy.c.primary-key=name"))
        .hasMessageContaining("differs from the stream's key fields");
    assertThatThrownBy(
            () ->
                lake.catalog.replaceNamespaceProperties(
                    lake.id.namespace(),
                    CopyLake.options("copy.n.target=delta", "copy.n.table=all")))
        .hasMessageContaining("all streams of the namespace to one table");

    lake.copy("c");
    lake.set("copy.c.enabled=false", "partitions=2");
    lake.set("copy.c.enabled=true");
    assertThat(lake.failureOf("c")).contains("has gained partitions");
  }
}
