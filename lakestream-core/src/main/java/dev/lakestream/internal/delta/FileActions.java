package dev.lakestream.internal.delta;

import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import io.delta.kernel.data.Row;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.data.GenericRow;
import io.delta.kernel.internal.fs.Path;
import io.delta.kernel.internal.util.VectorUtils;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The add and remove actions for the files in one table's folder. */
public record FileActions(Storage storage, String folder) {
  /**
   * The time of every removal. Spark's {@code VACUUM LITE} deletes files that were removed before
   * its cut-off, even in hidden folders, and the stream may keep a file longer than the table does.
   */
  private static final long NEVER = Instant.parse("2200-01-01T00:00:00Z").toEpochMilli();

  List<Row> add(List<ParquetObject> files, boolean dataChange) {
    return storage.inParallel(files, file -> add(file, Map.of(), dataChange));
  }

  /** {@code partition} has the values by physical name, and may hold nulls. */
  public Row add(ParquetObject file, Map<String, String> partition, boolean dataChange) {
    String statistics = FileStatistics.json(ParquetFooters.read(storage.objects(), file));
    return SingleAction.createAddFileSingleAction(
        describe(file, partition, dataChange, statistics));
  }

  Row remove(ParquetObject file, boolean dataChange) {
    return remove(file, Map.of(), dataChange);
  }

  public Row remove(ParquetObject file, Map<String, String> partition, boolean dataChange) {
    return remove(new AddFile(describe(file, partition, dataChange, null)), dataChange);
  }

  Row remove(AddFile file, boolean dataChange) {
    return SingleAction.createRemoveFileSingleAction(
        file.toRemoveFileRow(dataChange, Optional.of(NEVER)));
  }

  /** The key for an action's path. It is no object's if an outsider gave an absolute path. */
  public String key(String path) {
    return folder + "/" + URI.create(path).getPath();
  }

  private Row describe(
      ParquetObject file,
      Map<String, String> partition,
      boolean dataChange,
      @Nullable String statistics) {
    Map<Integer, Object> fields = new HashMap<>();
    Map.of(
            "path", new Path(file.key().substring(folder.length() + 1)).toUri().toString(),
            "partitionValues", VectorUtils.stringStringMapValue(partition),
            "size", file.size(),
            "modificationTime", storage.now(),
            "dataChange", dataChange)
        .forEach((name, value) -> fields.put(AddFile.FULL_SCHEMA.indexOf(name), value));
    if (statistics != null) {
      fields.put(AddFile.FULL_SCHEMA.indexOf("stats"), statistics);
    }
    return new GenericRow(AddFile.FULL_SCHEMA, fields);
  }
}
