package dev.lakestream.internal.delta;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.testing.Fuzz;
import dev.lakestream.testing.JsonMutations;
import dev.lakestream.testing.Mutations;
import dev.lakestream.testing.Overlay;
import dev.lakestream.testing.ScratchWarehouse;
import dev.lakestream.testing.TestWarehouse;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class DeltaFuzzTest {
  @Property(seed = "1", tries = 1, shrinking = ShrinkingMode.OFF)
  void aDamagedLogIsReadOrRefusedByItsTablesName(@ForAll long seed) {
    try (ScratchWarehouse scratch = new ScratchWarehouse()) {
      TestWarehouse warehouse = scratch.warehouse;
      StreamDescriptor stream =
          warehouse.create("orders", "id INT", "partitions", "1", "table.formats", "delta");
      warehouse.write(stream, 0, "{\"id\":1}");
      warehouse.sound().materializer().compactAll(stream);
      Overlay overlay = new Overlay(warehouse.storage());
      Callable<Object> read =
          () -> {
            LakeTable table = new DeltaTables(overlay.storage).openOrCreate(stream, TableRole.DATA);
            return List.of(table.position(), table.fetchNamedObjects());
          };
      BiConsumer<String, Fuzz.Mutation> fuzz =
          (file, mutation) -> {
            String key = stream.folder() + "/_delta_log/" + file;
            new Fuzz("Delta " + file.replaceFirst("^0{19}", ""), seed, 15)
                .naming(stream.folder())
                .run(warehouse.storage().objects().get(key), mutation, overlay.reading(key, read));
          };
      fuzz.accept("%020d.json".formatted(0), JsonMutations::inOneLine);
      fuzz.accept("%020d.json".formatted(1), JsonMutations::inOneLine);

      new DeltaTables(warehouse.storage())
          .openOrCreate(stream, TableRole.DATA)
          .expire(Long.MAX_VALUE);
      fuzz.accept("%020d.checkpoint.parquet".formatted(1), Mutations::once);
    }
  }
}
