package dev.lakestream.internal.delta;

import io.delta.kernel.Scan;
import io.delta.kernel.ScanBuilder;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;

/** Reads a local table with Kernel's own engine, which shares no I/O with ours. */
public record KernelReader(Snapshot snapshot) {
  static final Engine ENGINE = DefaultEngine.create(new Configuration());

  public static KernelReader latest(Path table) {
    return new KernelReader(TableManager.loadSnapshot(table.toString()).build(ENGINE));
  }

  public static KernelReader at(Path table, long version) {
    return new KernelReader(
        TableManager.loadSnapshot(table.toString()).atVersion(version).build(ENGINE));
  }

  List<String> files() {
    return files(snapshot.getScanBuilder());
  }

  /** Those that their statistics do not rule out. */
  List<String> files(Predicate filter) {
    return files(snapshot.getScanBuilder().withFilter(filter));
  }

  private static List<String> files(ScanBuilder scan) {
    return Utils.intoRows(scan.build().getScanFiles(ENGINE))
        .map(file -> InternalScanFileUtils.getAddFileStatus(file).getPath())
        .map(path -> path.substring(path.indexOf("tables/")))
        .toInMemoryList();
  }

  public List<Object> column(String name) {
    Scan scan = snapshot.getScanBuilder().build();
    Row state = scan.getScanState(ENGINE);
    List<Object> values = new ArrayList<>();
    for (Row file : Utils.intoRows(scan.getScanFiles(ENGINE)).toInMemoryList()) {
      for (FilteredColumnarBatch batch : read(state, file)) {
        values.addAll(values(batch.getData().getColumnVector(snapshot.getSchema().indexOf(name))));
      }
    }
    return values;
  }

  private static List<FilteredColumnarBatch> read(Row state, Row file) {
    try {
      var physical =
          ENGINE
              .getParquetHandler()
              .readParquetFiles(
                  Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                  ScanStateRow.getPhysicalDataReadSchema(state),
                  Optional.empty())
              .map(FileReadResult::getData);
      return Scan.transformPhysicalData(ENGINE, state, file, physical).toInMemoryList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Object> values(ColumnVector vector) {
    return IntStream.range(0, vector.getSize()).mapToObj(row -> value(vector, row)).toList();
  }

  /** A struct is a list of its fields' values. */
  private static Object value(ColumnVector vector, int row) {
    DataType type = vector.getDataType();
    if (vector.isNullAt(row)) {
      return null;
    } else if (type instanceof StructType struct) {
      return IntStream.range(0, struct.length())
          .mapToObj(i -> value(vector.getChild(i), row))
          .toList();
    } else if (type instanceof ArrayType) {
      return values(vector.getArray(row).getElements());
    } else if (type instanceof MapType) {
      MapValue entries = vector.getMap(row);
      Map<Object, Object> map = new LinkedHashMap<>();
      for (int i = 0; i < entries.getSize(); i++) {
        map.put(value(entries.getKeys(), i), value(entries.getValues(), i));
      }
      return map;
    } else if (type instanceof TimestampNTZType) {
      return vector.getLong(row);
    }
    return VectorUtils.getValueAsObject(vector, type, row);
  }
}
