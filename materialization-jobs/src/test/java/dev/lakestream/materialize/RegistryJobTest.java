package dev.lakestream.materialize;

import static dev.lakestream.testing.StubRegistry.framed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.operate.Procedures;
import dev.lakestream.internal.operate.ResultRow;
import dev.lakestream.testing.StubRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The job on a stream whose schemas are in a registry. Avro writes a small number n as 2n. */
class RegistryJobTest extends JobTest {
  private static final StreamId EVENTS = StreamId.parse("events");
  private static final String SUBJECT = "events-value";
  private static final String ID = "{'name':'id','type':'long'}";
  private static final String WITH_SIZE = ID + ",{'name':'size','type':'int'}";

  private final StubRegistry registry = new StubRegistry();
  private int first;

  @BeforeEach
  void createStream() throws IOException {
    useLake(Map.of("schema-registry.url", registry.url()));
    first = registry.registerAvro(SUBJECT, ID);
    lake.warehouse
        .streams()
        .create(
            EVENTS,
            StreamSpec.of(
                "", Map.of("subject", "auto", "partitions", "1", "table.freshness", "1 s")));
  }

  @AfterEach
  void closeRegistry() {
    registry.close();
  }

  @Test
  void anOutageHoldsUpOnlyItsStreamAndMakesNoDeadLetter() throws Exception {
    run(DETACHED);
    registry.failWith(503);
    lake.writeValue(EVENTS, framed(registry.registerAvro(SUBJECT, WITH_SIZE), 2, 14));
    lake.writeValue(EVENTS, framed(first, 4));

    await(() -> lake.status(EVENTS, "last_error").get(0).contains("HTTP 503"));
    StreamId orders = filled("orders", Map.of());
    await(() -> lake.tableRows(orders) >= 300);
    assertThat(lake.status(EVENTS, "offset_lag")).startsWith("2");
    assertThat(lake.tableRows(EVENTS)).isZero();
    registry.recover();

    await(
        () ->
            lake.tableRows(EVENTS) >= 2 && lake.status(EVENTS, "last_error").get(0).equals("null"));
    assertThat(lake.column("default.events", "id")).containsExactlyInAnyOrder(1L, 2L);
    assertThat(lake.column("default.events", "size")).containsExactlyInAnyOrder(7, null);
    assertThat(lake.column("default.events_dlt", "reason")).isEmpty();
    lake.assertMaterialized(orders, 300);
  }

  @Test
  void aDeadLetterIsReplayedOnceItsSchemaHasJoinedTheSubject() throws Exception {
    lake.writeValue(EVENTS, framed(first, 2));
    lake.writeValue(EVENTS, framed(registry.registerAvro("mistaken-value", WITH_SIZE), 4, 14));
    lake.writeValue(
        EVENTS, framed(registry.registerAvro(SUBJECT, "{'name':'id','type':'boolean'}"), 1));
    lake.writeMisfit(EVENTS);
    run(DETACHED);
    await(() -> lake.column("default.events_dlt", "reason").size() >= 3);
    assertThat(replay()).containsExactly(0L, 0L, 3L);

    registry.registerAvro(SUBJECT, WITH_SIZE);
    registry.failWith(503);
    assertThatThrownBy(this::replay).hasMessageContaining("HTTP 503");
    registry.recover();

    assertThat(replay()).containsExactly(1L, 0L, 2L);
    assertThat(replay()).containsExactly(0L, 1L, 2L);
    await(() -> lake.status(EVENTS, "is_behind").stream().allMatch("false"::equals));
    assertThat(lake.column("default.events", "id")).containsExactlyInAnyOrder(1L, 2L);
    assertThat(lake.column("default.events", "size")).containsExactlyInAnyOrder(null, 7);
    assertThat(lake.column("default.events_dlt", "reason")).hasSize(3);
  }

  /** Those replayed, replayed before, and remaining. */
  private List<Object> replay() {
    ResultRow counts =
        Procedures.find("sys", "replay_dead_letters")
            .orElseThrow()
            .call(lake.warehouse, List.of("events"))
            .get(0);
    return IntStream.range(0, counts.size()).mapToObj(counts::get).toList();
  }
}
