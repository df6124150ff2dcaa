package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.transaction.LeasedWrite;
import dev.lakestream.internal.transaction.LeasedWriter;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedOutput;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.TestWarehouse;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ProceduresTest extends OperateTest {

  private List<String> trim(Map<String, Object> arguments) {
    return call("trim_stream", arguments);
  }

  private List<String> reset(Map<String, Object> target) {
    Map<String, Object> arguments = new HashMap<>(target);
    arguments.putIfAbsent("cursor_name", "c");
    return call("reset_cursor", arguments);
  }

  private List<String> abort(Map<String, Object> arguments) {
    return call("abort_staging", arguments).stream()
        .map(row -> row.substring(row.indexOf(' ') + 1))
        .toList();
  }

  @Test
  void aTrimOnlyRisesAndCompactionStillGetsWhatItHides() {
    write(0, 1, 5, 2);
    write(1, 3, 4);
    cursors(1).store("slow", 1);
    cursors(1).store("fast", 2);

    assertThat(trim(Map.of("to_time", Instant.ofEpochSecond(5))))
        .containsExactly("0 0 1 null", "1 0 2 slow");
    assertThat(trim(Map.of("to_offset", 2L, "partition_id", 0))).containsExactly("0 1 2 null");
    assertThat(trim(Map.of("to_offset", 1L, "partition_id", 0))).containsExactly("0 2 2 null");
    assertThat(trim(Map.of("to_position", "LATEST"))).containsExactly("0 2 3 null", "1 2 2 slow");

    assertFails(DATA_LOSS, () -> warehouse.values(stream, 0), "now starts at offset 3");
    warehouse.sound().materializer().compactAll(stream);
    assertThat(warehouse.tableColumn("events", "id")).containsExactlyInAnyOrder(1, 2, 3, 4, 5);
  }

  @Test
  void aTrimToATimeSparesARecordThatArrivesDuringTheCall() {
    write(0, 1);
    Warehouse racing =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  private int id = 10;

                  @Override
                  public Optional<Entry> floor(Key key) {
                    write(0, id++);
                    return super.floor(key);
                  }
                });

    assertThat(
            call(
                racing,
                "trim_stream",
                Map.of("to_time", Instant.ofEpochSecond(5), "partition_id", 0)))
        .containsExactly("0 0 1 null");
  }

  @Test
  void aCursorIsCreatedMovedAndDeleted() {
    write(0, 1, 2, 3);
    write(1, 4);
    trim(Map.of("to_offset", 1L, "partition_id", 0));
    cursors(0).store("other", 2);

    assertThat(reset(Map.of("to_position", "latest", "partition_id", 0)))
        .containsExactly("0 null 3");
    assertThat(reset(Map.of("to_position", "earliest"))).containsExactly("0 3 1", "1 null 0");
    assertThat(reset(Map.of("to_time", Instant.ofEpochSecond(3))))
        .containsExactly("0 1 2", "1 0 0");
    assertThat(reset(Map.of("to_time", Instant.EPOCH))).containsExactly("0 2 1", "1 0 0");
    assertThat(reset(Map.of("to_offset", 1L, "partition_id", 1))).containsExactly("1 0 1");
    assertThat(call("delete_cursor", Map.of("cursor_name", "c"))).containsExactly("0 1", "1 1");
    assertThat(select("cursor_name next_offset", "cursors")).containsExactly("other 2");
  }

  @Test
  void badArgumentsChangeNothing() {
    write(0, 1, 2, 3);
    trim(Map.of("to_offset", 1L, "partition_id", 0));
    Map<Map<String, Object>, String> refusals =
        Map.of(
            Map.of(), "none of the arguments to_position, to_time, to_offset",
            Map.of("to_position", "latest", "to_time", Instant.EPOCH), "several of the arguments",
            Map.of("to_position", "soon"), "with to_position 'soon'",
            Map.of("to_offset", 2L), "Give partition_id too",
            Map.of("to_offset", 4L, "partition_id", 0), "from 0 to its end, 3",
            Map.of("to_offset", -1L, "partition_id", 0), "no offset -1",
            Map.of("to_position", "latest", "partition_id", 2), "has no partition 2",
            Map.of("to_position", "latest", "stream_name", "a b"), "the stream name 'a b'");
    refusals.forEach(
        (arguments, message) -> {
          assertFails(INVALID, () -> trim(arguments), message);
          assertFails(INVALID, () -> reset(arguments), message);
        });
    assertFails(INVALID, () -> trim(Map.of("to_position", "earliest")), "Use 'latest'");
    assertFails(INVALID, () -> reset(Map.of("to_offset", 0L, "partition_id", 0)), "been trimmed");
    assertFails(
        INVALID, () -> reset(Map.of("to_position", "latest", "cursor_name", "")), "cursor name");
    assertFails(INVALID, () -> call("delete_cursor", Map.of()), "NULL for cursor_name");
    assertFails(
        NOT_FOUND, () -> call("delete_cursor", Map.of("cursor_name", "c")), "no cursor 'c'");
    assertFails(NOT_FOUND, () -> trim(Map.of("stream_name", "nope")), "default.nope");
    assertFails(INVALID, () -> abort(Map.of("force", true)), "older_than, transaction_id");
    assertFails(INVALID, () -> abort(Map.of("older_than", "12")), "older_than", "with its unit");
    assertFails(NOT_FOUND, () -> abort(Map.of("transaction_id", "../x")), "no transaction '../x'");

    assertThat(select("first_offset", "partitions")).containsExactly("1", "0");
    assertThat(select("cursor_name", "cursors")).isEmpty();
  }

  @Test
  void withoutForceOnlyOldTransactionsThatNoCheckpointHoldsAreAborted() {
    PreparedCommit prepared = prepare();
    try (StagedWriter old = stage()) {
      warehouse.clock.advance(Duration.ofHours(2));
      try (StagedWriter live = stage()) {
        assertThat(abort(Map.of("older_than", "3 h"))).isEmpty();
        assertThat(abort(Map.of("older_than", "0 s")))
            .satisfiesExactly(
                row -> assertThat(row).startsWith("prepared false").contains("checkpoint"),
                row -> assertThat(row).isEqualTo("open true null"),
                row -> assertThat(row).startsWith("open false").contains("may be running"));
        assertFails(
            INVALID, () -> abort(Map.of("transaction_id", prepared.stagingId())), "force => TRUE");

        warehouse.sound().transactions().commit(prepared);
        warehouse.sound().transactions().commit(live.prepare().orElseThrow());
        assertFails(
            DATA_LOSS,
            () -> warehouse.sound().transactions().commit(old.prepare().orElseThrow()),
            "given up");
        assertThat(warehouse.values(stream, 0)).hasSize(2);
      }
    }
  }

  @Test
  void forceAbortsPreparedWorkSoThatItsRestoreFailsButNeverDecidedWork() {
    PreparedCommit prepared = prepare();
    PreparedCommit decided = decide();
    PreparedCommit pledged = prepare();
    Warehouse crashing =
        warehouse.throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public void put(String key, byte[] content) {
                    throw new IllegalStateException("crash");
                  }
                });
    UUID job = UUID.randomUUID();
    assertThatThrownBy(() -> crashing.transactions().commitOnce(job, List.of(pledged)))
        .hasMessage("crash");

    assertFails(INVALID, () -> abort(Map.of("transaction_id", pledged.stagingId())), "add force");
    assertThat(abort(Map.of("older_than", "0 s", "force", true)))
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo("prepared true null"),
            row -> assertThat(row).startsWith("decided false").contains("never aborted"),
            row -> assertThat(row).isEqualTo("pledged true null"));
    assertThat(abort(Map.of("transaction_id", prepared.stagingId())))
        .containsExactly("aborted true null");
    assertFails(
        INVALID,
        () -> abort(Map.of("transaction_id", decided.stagingId(), "force", true)),
        "is decided");

    assertFails(DATA_LOSS, () -> warehouse.sound().transactions().commit(prepared), "given up");
    warehouse.sound().transactions().commit(decided);
    assertFails(
        DATA_LOSS,
        () -> warehouse.sound().transactions().commitOnce(job, List.of(pledged)),
        "Run it again");
    assertThat(warehouse.values(stream, 0)).hasSize(1);
  }

  @Test
  void aWriteWhoseDriverHoldsItsLeaseTakesForceAndThenFailsWhole() {
    LeasedWrite write = warehouse.sound().transactions().begin("query", List.of(stream.ref()));
    StagedOutput output;
    try (LeasedWriter task = new LeasedWriter(warehouse.storage(), stream, write.ticket())) {
      TestWarehouse.append(task, 0, "{}");
      output = task.finish();
    }

    assertThat(abort(Map.of("older_than", "0 s"))).singleElement().asString().contains("the lease");
    assertThat(abort(Map.of("older_than", "0 s", "force", true))).containsExactly("open true null");
    assertFails(DATA_LOSS, () -> write.commit(0, List.of(output)), "given up by an abort");
    write.abort(List::of);
    assertThat(warehouse.values(stream, 0)).isEmpty();
  }

  @Test
  void aCommitThatOvertakesTheAbortWinsAndIsReported() {
    PreparedCommit prepared = prepare();
    Warehouse racing =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
                    if (warehouse.values(stream, 0).isEmpty()) {
                      warehouse.sound().transactions().commit(prepared);
                    }
                    return super.putIf(key, value, expectedVersion);
                  }
                });

    assertThat(call(racing, "abort_staging", Map.of("older_than", "0 s", "force", true)))
        .containsExactly(
            prepared.stagingId() + " prepared false Its commit began during this call.");
    assertThat(warehouse.values(stream, 0)).hasSize(1);
    assertThat(select("state", "staging")).isEmpty();
  }
}
