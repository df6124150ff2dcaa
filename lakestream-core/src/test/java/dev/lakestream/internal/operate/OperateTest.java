package dev.lakestream.internal.operate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/** A stream of two partitions, and ways to query and call. Rows are their values with spaces. */
abstract class OperateTest extends WarehouseTest {
  StreamDescriptor stream;

  @BeforeEach
  void createStream() {
    stream = warehouse.create("events", "id INT", "partitions", "2");
  }

  /** Writes one WAL object. Each record's timestamp is its id, in seconds. */
  void write(int partition, int... ids) {
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      for (int id : ids) {
        byte[] value = ("{\"id\":" + id + "}").getBytes(UTF_8);
        writer.append(partition, id * 1000L, null, 0, value, value.length, List.of());
      }
      writer.flush();
    }
  }

  Cursors cursors(int partition) {
    return new Cursors(warehouse.storage(), stream.log(partition));
  }

  /** A writer with an open transaction that has uploaded one record for each partition. */
  StagedWriter stage() {
    StagedWriter writer = new StagedWriter(warehouse.storage(), stream, UUID.randomUUID(), 0);
    TestWarehouse.append(writer, 0, "{\"id\":7}");
    TestWarehouse.append(writer, 1, "{\"id\":8}");
    writer.flush();
    warehouse.clock.advance(Duration.ofSeconds(1));
    return writer;
  }

  PreparedCommit prepare() {
    try (StagedWriter writer = stage()) {
      return writer.prepare().orElseThrow();
    }
  }

  /** A transaction whose committer stopped right after the decision. */
  PreparedCommit decide() {
    PreparedCommit commit = prepare();
    Warehouse crashing =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public Entry append(Key prefix, byte[] value, long... deltas) {
                    throw new IllegalStateException("crash");
                  }
                });
    assertThatThrownBy(() -> crashing.transactions().commit(commit)).hasMessage("crash");
    return commit;
  }

  List<String> select(String columns, String table) {
    return select(warehouse.sound(), columns, "events$" + table);
  }

  static List<String> select(Warehouse from, String columns, String table) {
    SystemTableRef found = SystemTables.find(from.streams(), "default", table).orElseThrow();
    List<String> names = found.table().columns().stream().map(Column::name).toList();
    List<String> rows = new ArrayList<>();
    for (Iterator<ResultRow> all = found.read(from); all.hasNext(); ) {
      rows.add(text(all.next(), Arrays.stream(columns.split(" ")).mapToInt(names::indexOf)));
    }
    return rows;
  }

  List<String> call(String procedure, Map<String, Object> arguments) {
    return call(warehouse.sound(), procedure, arguments);
  }

  static List<String> call(Warehouse on, String name, Map<String, Object> arguments) {
    Procedure procedure = Procedures.find("sys", name).orElseThrow();
    List<Object> inOrder = new ArrayList<>();
    procedure.parameters().forEach(parameter -> inOrder.add(arguments.get(parameter.name())));
    inOrder.set(0, arguments.getOrDefault("stream_name", "events"));
    return procedure.call(on, inOrder).stream()
        .map(row -> text(row, IntStream.range(0, row.size())))
        .toList();
  }

  private static String text(ResultRow row, IntStream columns) {
    return columns.mapToObj(row::get).map(String::valueOf).collect(Collectors.joining(" "));
  }
}
