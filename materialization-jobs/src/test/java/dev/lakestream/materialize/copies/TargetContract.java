package dev.lakestream.materialize.copies;

import static dev.lakestream.materialize.copies.CopyLake.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.Message;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.materialize.internal.copy.CopyTask;
import dev.lakestream.materialize.spi.Materializer;
import dev.lakestream.materialize.spi.Materializer.Feature;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What every target must do, as far as its features go. A subclass reads the tables with the target
 * system's own client.
 */
@Timeout(180)
public abstract class TargetContract {
  protected static final String COLUMNS = "id BIGINT, name STRING";
  protected static final String TABLE = "orders_c";

  protected CopyLake lake;

  /** The materializer's name. */
  protected abstract String target();

  /** The lines of the job's --copies file. */
  protected abstract List<String> connection() throws Exception;

  /**
   * Each row's values of these columns, joined by bars. Bytes are UTF-8 text, and null is "null".
   */
  protected abstract List<String> rows(String table, String... columns) throws Exception;

  protected abstract List<String> columns(String table) throws Exception;

  protected abstract void drop(String table) throws Exception;

  @BeforeEach
  protected void openLake(@TempDir Path folder) throws Exception {
    lake = new CopyLake(folder);
    lake.connect(connection());
  }

  @AfterEach
  protected void closeLake() throws IOException {
    lake.close();
  }

  /** Creates the stream with the copy c. An option with no dot in front is the copy's. */
  protected void create(String columns, String... options) {
    lake.create(
        columns,
        Stream.concat(Stream.of("target=" + target()), Stream.of(options))
            .map(option -> option.startsWith(".") ? option.substring(1) : "copy.c." + option)
            .toArray(String[]::new));
  }

  protected boolean has(Feature feature) {
    return ServiceLoader.load(Materializer.class).stream()
        .map(ServiceLoader.Provider::get)
        .anyMatch(kind -> kind.name().equals(target()) && kind.features().contains(feature));
  }

  /** Whether this server renames columns, if the target does. */
  protected boolean renames() {
    return has(Feature.RENAME_COLUMNS);
  }

  protected static Message put(long id, String name) {
    return record(
        "{'id':" + id + "}", name == null ? null : "{'id':" + id + ",'name':'" + name + "'}");
  }

  protected static List<Message> puts(int from, int until, String name) {
    return IntStream.range(from, until).mapToObj(id -> put(id, name)).toList();
  }

  protected static List<String> expected(int from, int until, String name) {
    return IntStream.range(from, until).mapToObj(id -> id + "|" + name).toList();
  }

  @Test
  protected void appendsEachRecordOnceWithItsPlace() throws Exception {
    create(COLUMNS);
    lake.write(
        put(1, "a").withPartition(0),
        put(1, "Zoë \\\\ `").withPartition(0),
        put(1, null).withPartition(2));
    lake.copy("c");
    lake.write(put(2, "b").withPartition(2));
    lake.copy("c");
    lake.copy("c");

    assertThat(rows(TABLE, "_stream_partition", "_stream_offset", "id", "name", "_stream_key"))
        .containsExactlyInAnyOrder(
            "0|0|1|a|{\"id\":1}",
            "0|1|1|Zoë \\ `|{\"id\":1}",
            "2|0|null|null|{\"id\":1}",
            "2|1|2|b|{\"id\":2}");
  }

  @Test
  protected void keepsTheLatestRowOfEachKeyAndDeletesOnATombstone() throws Exception {
    assumeHas(Feature.KEYS);
    create("k STRING, v INT", ".key.fields=k", "mode=upsert");
    lake.write(
        record("{'k':'A'}", "{'k':'A','v':1}"),
        record("{'k':'A'}", "{'k':'A','v':2}"),
        record("{'k':'B'}", "{'k':'B','v':1}"),
        record("{'k':'B'}", null));
    lake.copy("c");
    assertThat(rows(TABLE, "k", "v")).containsExactly("A|2");

    lake.write(
        record("{'k':'A'}", null),
        record("{'k':'B'}", "{'k':'B','v':3}"),
        record("{'k':'C'}", null));
    lake.copy("c");
    assertThat(rows(TABLE, "k", "v")).containsExactly("B|3");
  }

  @Test
  protected void withNoKeyColumnsARecordsKeyIdentifiesItsRow() throws Exception {
    assumeHas(Feature.KEYS);
    create(COLUMNS, "mode=upsert");
    String longKey = "k".repeat(600);
    lake.write(
        record("a", "{'id':1}"),
        record(longKey, "{'id':2}"),
        record("", "{'id':3}"),
        record("b", "{'id':4}"));
    lake.copy("c");
    lake.write(
        record("a", "{'id':5}"),
        record(longKey, "{'id':6}"),
        record("b", null),
        record(null, "{'id':7}"));
    lake.copy("c");

    assertThat(rows(TABLE, "id")).containsExactlyInAnyOrder("5", "6", "3");
    assertThat(rows(TABLE + "_dlt", "_stream_raw", "reason"))
        .containsExactly(
            "{\"id\":7}|it has no key, so its order among records of other partitions is not known");
  }

  @Test
  protected void appliesDebeziumsEvents() throws Exception {
    assumeHas(Feature.KEYS);
    String row = "ROW<shop STRING, id INT, name STRING>";
    create("before " + row + ", after " + row + ", op STRING", "mode=cdc", "primary-key=shop,id");
    lake.write(
        record("1", "{'op':'r','after':{'shop':'s','id':1,'name':'a'}}"),
        record("2", "{'op':'c','after':{'shop':'s','id':2,'name':'b'}}"),
        record("3", "{'op':'c','after':{'shop':'t','id':1,'name':'c'}}"));
    lake.copy("c");
    lake.write(
        record(
            "1", "{'op':'u','before':{'shop':'s','id':1},'after':{'shop':'s','id':1,'name':'z'}}"),
        record("2", "{'op':'d','before':{'shop':'s','id':2},'after':null}"),
        record("2", null),
        record("3", "{'op':'t'}"),
        record("3", "{'op':'d'}"));
    lake.copy("c");

    assertThat(rows(TABLE, "shop", "id", "name")).containsExactlyInAnyOrder("s|1|z", "t|1|c");
    assertThat(rows(TABLE + "_dlt", "reason"))
        .containsExactlyInAnyOrder(
            "its op is 't', not c, r, u or d", "its key column 'shop' is null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"append", "upsert"})
  protected void endsEqualToTheStreamThoughAnyCallMayCrashOrLoseItsAnswer(String mode)
      throws Exception {
    boolean keyed = mode.equals("upsert");
    if (keyed) {
      assumeHas(Feature.KEYS);
    }
    create(COLUMNS, ".key.fields=id", "mode=" + mode, "batch-size=25");
    SplittableRandom random = new SplittableRandom(7);
    Map<Long, String> latest = new HashMap<>();
    List<String> appended = new ArrayList<>();
    List<String> misfits = new ArrayList<>();
    Set<String> crashes = new HashSet<>();
    for (int round = 0; round < 4; round++) {
      List<Message> messages = new ArrayList<>();
      for (int step = 0; step < 40; step++) {
        long id = random.nextInt(20);
        String name = random.nextInt(5) == 0 ? null : round + "." + step;
        messages.add(put(id, name));
        appended.add(name == null ? "null|null" : id + "|" + name);
        latest.compute(id, (key, old) -> name == null ? null : id + "|" + name);
      }
      misfits.add("not json " + round);
      messages.add(record("k", "not json " + round));
      lake.write(messages);

      // Each pass gets one call further than the last before it dies, and cleans nothing up.
      for (int survived = round; !passCrashingAt(survived, crashes); survived += 3) {
        assertThat(survived).isLessThan(300);
      }
    }

    assertThat(rows(TABLE, "id", "name"))
        .containsExactlyInAnyOrderElementsOf(keyed ? latest.values() : appended);
    assertThat(rows(TABLE + "_dlt", "_stream_raw")).containsExactlyInAnyOrderElementsOf(misfits);
    assertThat(crashes).contains("before commit", "after commit", "after write", "after flush");
  }

  private boolean passCrashingAt(int calls, Set<String> crashes) {
    AtomicInteger left = new AtomicInteger(calls);
    Function<String, Hooks.Hook> crash =
        when ->
            method -> {
              if (left.decrementAndGet() == -1) {
                crashes.add(when + method);
              }
              if (left.get() < 0) {
                throw new IOException("Crashed");
              }
            };
    lake.wrap = target -> Hooks.around(target, crash.apply("before "), crash.apply("after "));
    Optional<LakestreamException> failure = CopyLake.runOut(lake.task("c", true));
    failure.ifPresent(cause -> assertThat(cause).hasMessageEndingWith("Crashed"));
    return failure.isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"append", "upsert"})
  protected void aJobThatWakesUpLateUndoesNothingOfItsSuccessors(String mode) throws Exception {
    boolean keyed = mode.equals("upsert");
    if (keyed) {
      assumeHas(Feature.KEYS);
    }
    create(COLUMNS, ".key.fields=id", "mode=" + mode);
    lake.copy("c");
    lake.write(puts(0, 6, "old"));
    AtomicBoolean paused = new AtomicBoolean();
    Hooks.Hook pause =
        method -> {
          if (method.equals("write") && paused.compareAndSet(false, true)) {
            lake.write(put(0, null), put(1, "new"));
            lake.copy("c");
          }
        };
    lake.wrap = target -> Hooks.around(target, pause, method -> {});
    // It may be refused, or its rows may change nothing.
    var unused = CopyLake.runOut(lake.task("c", true));

    List<String> all = new ArrayList<>(expected(keyed ? 2 : 0, 6, "old"));
    all.addAll(keyed ? List.of("1|new") : List.of("null|null", "1|new"));
    assertThat(paused).isTrue();
    assertThat(rows(TABLE, "id", "name")).containsExactlyInAnyOrderElementsOf(all);
    lake.copy("c");
    assertThat(rows(TABLE, "id", "name")).containsExactlyInAnyOrderElementsOf(all);
  }

  @Test
  protected void followsTheStreamsColumns() throws Exception {
    create(
        "id INT, name STRING, note STRING",
        renames()
            ? "paused=false"
            : "evolution=add,widen" + (has(Feature.DROP_COLUMNS) ? ",drop" : ""));
    lake.write(record("1", "{'id':1,'name':'a','note':'n'}"));
    lake.copy("c");
    lake.alter(
        columns ->
            columns
                .retype(List.of("id"), ColumnType.BIGINT)
                .drop(List.of("note"))
                .rename(List.of("name"), "title")
                .add(List.of(), Column.of("city", ColumnType.STRING, true)));
    lake.write(record("2", "{'id':5000000000,'title':'b','city':'Oslo'}"));
    lake.copy("c");

    String name = renames() ? "title" : "name";
    assertThat(rows(TABLE, "id", name, "city"))
        .containsExactlyInAnyOrder("1|a|null", "5000000000|b|Oslo");
    assertThat(columns(TABLE).contains("note")).isEqualTo(!has(Feature.DROP_COLUMNS));
  }

  @Test
  protected void neverMixesUpColumnsThatSwapOrReuseNames() throws Exception {
    assumeTrue(renames(), "The target renames no columns");
    assumeHas(Feature.DROP_COLUMNS);
    assumeHas(Feature.REORDER_COLUMNS);
    create("a STRING, b STRING, c STRING");
    lake.write(record("1", "{'a':'a1','b':'b1','c':'c1'}"));
    lake.copy("c");
    lake.alter(
        columns ->
            columns
                .rename(List.of("a"), "x")
                .rename(List.of("b"), "a")
                .rename(List.of("x"), "b")
                .drop(List.of("c")));
    lake.alter(
        columns ->
            columns
                .add(List.of(), Column.of("c", ColumnType.STRING, true))
                .move(List.of("a"), null));
    lake.write(record("2", "{'a':'b2','b':'a2','c':'c2'}"));
    lake.copy("c");

    assertThat(rows(TABLE, "a", "b", "c")).containsExactlyInAnyOrder("b1|a1|null", "b2|a2|c2");
    assertThat(columns(TABLE)).startsWith("a", "b", "c");
  }

  @Test
  protected void aTableThatIsDroppedIsBuiltAgain() throws Exception {
    create(COLUMNS);
    lake.write(puts(0, 5, "a"));
    CopyTask running = lake.task("c", false);
    CopyLake.succeed(running);
    drop(TABLE);
    lake.write(puts(5, 7, "a"));
    CopyLake.succeed(running);

    assertThat(rows(TABLE, "id", "name")).containsExactlyInAnyOrderElementsOf(expected(0, 7, "a"));
  }

  @Test
  protected void refusesTheTableOfAnotherCopyOrAnEarlierStream() throws Exception {
    create(COLUMNS, ".copy.d.target=" + target(), ".copy.d.table=" + TABLE);
    lake.write(put(1, "a"));
    lake.copy("c");
    assertThat(lake.failureOf("d")).contains(TABLE + " belongs to copy c of stream");

    lake.catalog.dropStream(lake.id);
    create(COLUMNS);
    lake.write(put(2, "b"));
    assertThat(lake.failureOf("c"))
        .contains("belongs to copy c of an earlier stream", "Drop the table");
    assertThat(rows(TABLE, "id")).containsExactly("1");
  }

  @Test
  protected void namesStayText() throws Exception {
    String table = "it's;-ü%20&x=(1)";
    create("`sel'ect` STRING, `a b` STRING, `x``--ü` STRING", "table=" + table);
    lake.write(
        Message.of("{\"sel'ect\":\"'; DROP\",\"a b\":\"2\",\"x`--ü\":\"3\"}".getBytes(UTF_8)));
    lake.copy("c");
    lake.copy("c");

    assertThat(rows(table, "sel'ect", "a b", "x`--ü")).containsExactly("'; DROP|2|3");
  }

  @Test
  protected void deletesRowsPastTheirRetention() throws Exception {
    assumeTrue(expiresRows(), "The target expires no rows");
    create(COLUMNS, "row-retention=7 d");
    long now = System.currentTimeMillis();
    lake.write(
        put(1, "old").withTimestamp(now - Duration.ofDays(8).toMillis()),
        put(2, "new").withTimestamp(now - Duration.ofDays(6).toMillis()));
    lake.copy("c");
    assertThat(rows(TABLE, "name")).containsExactly("new");

    lake.set("copy.c.row-retention=5 d");
    lake.copy("c");
    assertThat(rows(TABLE, "name")).isEmpty();
  }

  @Test
  protected void aKeyComesBackWithTheRecordAfterOneThatExpired() throws Exception {
    assumeTrue(expiresRows(), "The target expires no rows");
    assumeHas(Feature.KEYS);
    create(COLUMNS, ".key.fields=id", "mode=upsert", "row-retention=7 d");
    lake.write(put(1, "old").withTimestamp(0));
    lake.copy("c");
    lake.write(put(1, "new"));
    lake.copy("c");
    assertThat(rows(TABLE, "name")).containsExactly("new");
  }

  /** Whether this server deletes old rows, if the target does. */
  protected boolean expiresRows() {
    return has(Feature.ROW_RETENTION);
  }

  private void assumeHas(Feature feature) {
    assumeTrue(has(feature), "The target lacks " + feature);
  }
}
