package dev.lakestream.internal.delta;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.testing.WarehouseTest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One stream of one partition, with a Delta table. */
abstract class DeltaFixture extends WarehouseTest {
  StreamDescriptor stream;

  void create(String columns) {
    stream = warehouse.create("orders", columns, "partitions", "1", "table.formats", "delta");
  }

  void set(String option, String value) {
    stream = warehouse.sound().streams().setOptions(stream.id(), Map.of(option, value));
  }

  Materializer materializer() {
    return warehouse.sound().materializer();
  }

  void compact(String... values) {
    warehouse.write(stream, 0, values);
    materializer().compactAll(stream);
  }

  /** One file, and one commit, for each. */
  void compactIds(int first, int last) {
    for (int id = first; id <= last; id++) {
      compact("{\"id\":" + id + "}");
    }
  }

  LakeTable table() {
    return new DeltaTables(warehouse.storage()).openOrCreate(stream, TableRole.DATA);
  }

  Path folder() {
    return warehouse.folder.resolve(stream.folder());
  }

  KernelReader read() {
    return KernelReader.latest(folder());
  }

  DeltaLog log() {
    return new DeltaLog(warehouse.storage().objects(), stream.folder());
  }

  List<String> indexedFiles() {
    return warehouse.indexRecords(stream, 0).stream().map(record -> record.location()).toList();
  }
}
