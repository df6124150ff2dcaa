package dev.lakestream.materialize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.delta.KernelReader;
import dev.lakestream.testing.Frozen;
import io.delta.kernel.exceptions.KernelEngineException;
import io.delta.kernel.exceptions.KernelException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each release's savepoint of the job, and its warehouse with a table and a copy. Both are Delta's,
 * which can be moved to another folder.
 */
class FrozenSavepointTest extends JobTest {
  private static final StreamId STREAM = StreamId.parse("orders");

  static List<Path> releases() throws IOException {
    return Frozen.all("savepoint");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aRestoredJobGoesOnWithTheTableAndTheCopy(Path zip) throws Exception {
    Path thawed = folder.resolve("thawed");
    Frozen.thaw(zip, thawed);
    useLake(Map.of("warehouse", thawed.resolve("warehouse").toString()));
    lake.write(STREAM, 300, 600);

    run(restoring(thawed.resolve("savepoint").toString()));

    awaitRows(thawed.resolve("warehouse"), 600);
    lake.assertReplays(STREAM, 600);
  }

  @Frozen.Maker
  void freeze() throws Exception {
    Path made = folder.resolve("made");
    useLake(Map.of("warehouse", made.resolve("warehouse").toString()));
    filled(STREAM.name(), Map.of("table.formats", "delta", "copy.c.target", "delta"));
    run(DETACHED);
    awaitRows(made.resolve("warehouse"), 300);
    Files.move(Path.of(URI.create(cluster.stopWithSavepoint(made))), made.resolve("savepoint"));
    cluster.cancelJobs();
    useLake(Map.of());
    Frozen.freeze(made, "savepoint");
  }

  private void awaitRows(Path warehouse, int count) throws Exception {
    Path table = warehouse.resolve(lake.warehouse.streams().load(STREAM).folder());
    for (Path delta : List.of(table, warehouse.resolve("copies/delta/default/orders_c"))) {
      List<Long> ids = new ArrayList<>();
      await(
          () -> {
            ids.clear();
            return ids.addAll(tryToReadIds(delta)) && ids.size() >= count;
          });
      assertThat(ids).isEqualTo(LongStream.range(0, count).boxed().toList());
    }
  }

  /** None while there is no table, or if the job deletes its expired log under the reader. */
  private static List<Long> tryToReadIds(Path table) {
    try {
      return KernelReader.latest(table).column("id").stream()
          .map(Long.class::cast)
          .sorted()
          .toList();
    } catch (KernelException | KernelEngineException | UncheckedIOException notNow) {
      return List.of();
    }
  }
}
