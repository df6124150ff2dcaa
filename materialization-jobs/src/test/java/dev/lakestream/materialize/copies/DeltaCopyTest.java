package dev.lakestream.materialize.copies;

import static dev.lakestream.materialize.copies.CopyLake.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.copy.TableTemplate;
import dev.lakestream.internal.delta.KernelReader;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.materialize.internal.files.CopyFolder;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.util.Utils;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

class DeltaCopyTest extends FileTargetContract {
  @Override
  protected String target() {
    return "delta";
  }

  @Override
  protected List<String> rows(String table, String... columns) {
    List<List<Object>> values = Stream.of(columns).map(reader(table)::column).toList();
    return IntStream.range(0, values.get(0).size())
        .mapToObj(
            row ->
                values.stream()
                    .map(
                        column ->
                            column.get(row) instanceof byte[] bytes
                                ? new String(bytes, UTF_8)
                                : String.valueOf(column.get(row)))
                    .collect(Collectors.joining("|")))
        .toList();
  }

  @Override
  protected List<String> columns(String table) {
    return reader(table).snapshot().getSchema().fieldNames();
  }

  @Override
  protected void drop(String table) {
    ObjectStore objects = lake.warehouse.storage().objects();
    objects.list(keyOf(table)).forEach(object -> objects.delete(object.key()));
  }

  @Override
  List<Path> liveFiles(String table) {
    return Utils.intoRows(
            reader(table)
                .snapshot()
                .getScanBuilder()
                .build()
                .getScanFiles(DefaultEngine.create(new Configuration())))
        .map(
            file ->
                Path.of(
                    InternalScanFileUtils.getAddFileStatus(file)
                        .getPath()
                        .replaceFirst("^file:/*", "/")))
        .toInMemoryList();
  }

  @Override
  int snapshotCount(String table) {
    return (int)
        lake.warehouse.storage().objects().list(keyOf(table) + "/_delta_log").stream()
            .filter(object -> object.key().endsWith(".json"))
            .count();
  }

  @Override
  Map<String, String> properties(String table) {
    return reader(table).snapshot().getTableProperties();
  }

  private String keyOf(String table) {
    return CopyFolder.keyOf("delta", new TableTemplate.Name(lake.id.namespace(), table));
  }

  private KernelReader reader(String table) {
    return KernelReader.latest(lake.folder.resolve("lake").resolve(keyOf(table)));
  }

  @Test
  void aTransformGetsAColumnOfItsOwnThatOutlivesARename() {
    create(
        "id BIGINT, at TIMESTAMP_LTZ(6), local TIMESTAMP(6)",
        "partition-by=year(at), hour(local), at, local");
    String row = "{'id':%d,'%s':'2026-01-31T10:30:00.000123Z','local':'1969-12-31 23:59:59'}";
    lake.write(record("1", row.formatted(1, "at")));
    lake.copy("c");
    lake.alter(columns -> columns.rename(List.of("at"), "placed"));
    lake.write(record("2", row.formatted(2, "placed")));
    lake.copy("c");

    assertThat(rows(TABLE, "at_year", "local_hour", "placed", "local"))
        .hasSize(2)
        .containsOnly("2026|1969-12-31-23|1769855400000123|-1000000");
    assertThat(liveFiles(TABLE)).hasSize(1);
  }

  @Test
  void refusesAPropertyThatItWouldNotHonour() {
    create(COLUMNS, "properties.delta.enableChangeDataFeed=true");
    assertThat(lake.failureOf("c"))
        .contains("'copy.c.properties.delta.enableChangeDataFeed'", "Remove it");
  }
}
