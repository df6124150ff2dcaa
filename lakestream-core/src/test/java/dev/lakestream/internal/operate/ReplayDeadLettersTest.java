package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.compact.LastErrors;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.store.CountedStores;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.Race;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ReplayDeadLettersTest extends OperateTest {
  private static final String WIDE = "{\"id\":5000000000}";
  private static final String TEXT = "{\"id\":\"five\"}";
  private static final String GOOD = "{\"id\":1}";

  @Test
  void appendsWhatFitsAfterEachFixOnceAndAsItWas() {
    byte[] value = WIDE.getBytes(UTF_8);
    List<Header> headers = List.of(new Header("h", new byte[] {7}));
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      writer.append(1, 1234, new byte[] {9}, 1, value, value.length, headers);
      writer.flush();
    }
    warehouse.write(stream, 0, WIDE, TEXT, GOOD, WIDE, "not json", WIDE);
    compact();
    assertThat(replay()).containsExactly("0 0 6");

    widen();
    assertThat(replay()).containsExactly("4 0 2");
    compact();
    assertThat(replay()).containsExactly("0 4 2");
    StreamRecord again = warehouse.records(stream, 1).get(1);
    assertThat(again.value()).isEqualTo(value);
    assertThat(again.key()).containsExactly(9);
    assertThat(again.timestampMillis()).isEqualTo(1234);
    assertThat(again.headers()).isEqualTo(headers);
    assertThat(warehouse.tableColumn("events", "id")).hasSize(5);

    alter(
        columns ->
            columns
                .add(List.of(), new Column(0, "more", ColumnType.INT, true, null))
                .drop(List.of("id")));
    assertThat(replay()).containsExactly("1 4 1");
    assertThat(replay()).containsExactly("0 5 1");
    assertThat(warehouse.values(stream, 0).stream().skip(6))
        .containsExactly(WIDE, WIDE, WIDE, TEXT);
  }

  @Test
  void appendsOnceWhereverACallCrashes() {
    boolean crashed = true;
    for (int step = 0; crashed; step++) {
      String name = "s" + step;
      stream = warehouse.create(name, "id INT", "partitions", "2", "table.formats", "none");
      warehouse.write(stream, 0, WIDE, TEXT);
      warehouse.write(stream, 1, WIDE);
      compact();
      widen();
      AtomicInteger left = new AtomicInteger(Integer.MAX_VALUE);
      Runnable crash =
          () -> {
            if (left.getAndDecrement() <= 0) {
              throw new IllegalStateException("crash");
            }
          };
      Warehouse crashing =
          new Warehouse(
              CountedStores.of(warehouse.storage(), () -> {}, crash), warehouse::iceberg, () -> {});
      left.set(step);
      try {
        call(crashing, "replay_dead_letters", Map.of("stream_name", name));
        crashed = false;
      } catch (RuntimeException e) {
        assertThat(e).hasStackTraceContaining("crash");
      }

      replay();
      warehouse.clock.advance(Duration.ofHours(1));
      warehouse.sound().transactions().finishAbandoned(stream.ref());

      assertThat(warehouse.values(stream, 0)).as(name).containsExactly(WIDE, TEXT, WIDE);
      assertThat(warehouse.values(stream, 1)).as(name).containsExactly(WIDE, WIDE);
    }
  }

  @Test
  void sessionsThatCallAtOnceAppendEachOnce() throws Exception {
    warehouse.write(stream, 0, WIDE, TEXT, WIDE);
    compact();
    widen();

    assertThat(Race.run(3, session -> replay().get(0)))
        .containsExactlyInAnyOrder("2 0 1", "0 2 1", "0 2 1");
    assertThat(warehouse.values(stream, 0)).containsExactly(WIDE, TEXT, WIDE, WIDE, WIDE);
  }

  @Test
  void aDroppedStreamLeavesNoReplayAndNoErrorBehind() {
    warehouse.write(stream, 0, WIDE);
    compact();
    widen();
    replay();
    LastErrors errors = new LastErrors(warehouse.storage());
    errors.put(stream.ref(), LastErrors.Step.TASK, "failed");

    warehouse.sound().streams().drop(stream.id());
    warehouse.clock.advance(Duration.ofHours(2));
    warehouse.sound().cleaner().cleanShared(Duration.ofHours(1), () -> false);

    assertThat(warehouse.storage().objects().list(stream.deadLetterFolder())).isEmpty();
    assertThat(warehouse.storage().metadata().children("/lakestream/replays")).isEmpty();
    assertThat(errors.find(stream.ref(), LastErrors.Step.TASK)).isEmpty();
  }

  @Test
  void refusesAStreamWithAPrimaryKey() {
    stream = warehouse.create("keyed", "id INT", "primary-key", "id");

    assertFails(INVALID, this::replay, "keyed", "primary key", "newer row");
  }

  private List<String> replay() {
    return call("replay_dead_letters", Map.of("stream_name", stream.id().name()));
  }

  private void compact() {
    warehouse.sound().materializer().compactAll(stream);
  }

  private void widen() {
    alter(columns -> columns.retype(List.of("id"), ColumnType.BIGINT));
  }

  private void alter(UnaryOperator<ColumnEdits> edit) {
    stream = warehouse.sound().streams().alter(stream.id(), edit, UnaryOperator.identity());
  }
}
