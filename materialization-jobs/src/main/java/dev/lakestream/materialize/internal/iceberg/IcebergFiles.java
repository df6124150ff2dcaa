package dev.lakestream.materialize.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.iceberg.FileMetrics;
import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.materialize.internal.files.CopyFolder;
import dev.lakestream.materialize.internal.files.FileCommit;
import dev.lakestream.materialize.internal.files.TableFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/**
 * The data files of a copy's Iceberg table, each with at most one file of its deleted positions.
 */
final class IcebergFiles {
  private final Storage storage;
  private final Table table;
  private final IcebergLayout layout;
  private final PositionDeletes positions;
  private final Map<TableFile, Listed> listed = new HashMap<>();

  private record Listed(DataFile data, List<DeleteFile> deletes) {}

  IcebergFiles(Storage storage, Table table, String folder, IcebergLayout layout) {
    this.storage = storage;
    this.table = table;
    this.layout = layout;
    this.positions = new PositionDeletes(storage, folder);
  }

  /** Empty if the address is outside the store. */
  static Optional<String> keyOf(Storage storage, String uri) {
    String root = storage.objects().uri("") + "/";
    return Optional.of(uri)
        .filter(address -> address.startsWith(root))
        .map(address -> address.substring(root.length()));
  }

  List<TableFile> list(long snapshotId, boolean needsAll) {
    listed.clear();
    List<TableFile> own = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().useSnapshot(snapshotId).planFiles()) {
      for (FileScanTask task : tasks) {
        if (isOwn(task)) {
          own.add(remember(task));
        } else if (needsAll) {
          throw INVALID.error(
              "Another writer has added or changed the rows of %s in the Iceberg table %s, whose keys only the job can keep unique. Roll the table back, or drop it to have it built again.",
              task.file().location(), table.name());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    own.sort(
        Comparator.comparing(file -> requireNonNull(listed.get(file)).data().dataSequenceNumber()));
    return own;
  }

  private boolean isOwn(FileScanTask task) {
    return CopyFolder.isOwnFile(task.file().location())
        && task.file().specId() == layout.specId()
        && task.deletes().size() <= 1
        && task.deletes().stream()
            .allMatch(
                file ->
                    file.content() == FileContent.POSITION_DELETES
                        && CopyFolder.isOwnFile(file.location()));
  }

  private TableFile remember(FileScanTask task) {
    DataFile data = task.file();
    List<@Nullable Object> values = new ArrayList<>();
    for (int level = 0; level < spec().fields().size(); level++) {
      values.add(data.partition().get(level, Object.class));
    }
    TableFile file =
        new TableFile(
            new ParquetObject(
                keyOf(storage, data.location()).orElseThrow(),
                data.fileSizeInBytes(),
                data.recordCount()),
            values,
            task.deletes().stream().mapToLong(DeleteFile::recordCount).sum());
    listed.put(file, new Listed(data, task.deletes()));
    return file;
  }

  BitSet deletedRows(TableFile file) {
    return deletesOf(file).stream().findFirst().map(positions::read).orElseGet(BitSet::new);
  }

  SnapshotUpdate<?> update(Transaction transaction, FileCommit commit, long baseSnapshotId) {
    List<DataFile> added = storage.inParallel(commit.added(), this::describe);
    if (commit.removed().isEmpty() && commit.deletes().isEmpty()) {
      AppendFiles append = transaction.newAppend();
      added.forEach(append::appendFile);
      return append;
    } else if (!commit.changesRows()) {
      RewriteFiles rewrite = transaction.newRewrite().validateFromSnapshot(baseSnapshotId);
      added.forEach(rewrite::addFile);
      for (TableFile file : commit.removed()) {
        rewrite.deleteFile(requireNonNull(listed.get(file)).data());
        deletesOf(file).forEach(rewrite::deleteFile);
      }
      return rewrite;
    }
    RowDelta delta = transaction.newRowDelta();
    if (baseSnapshotId >= 0) {
      delta.validateFromSnapshot(baseSnapshotId);
    }
    added.forEach(delta::addRows);
    commit.removed().forEach(file -> delta.removeRows(requireNonNull(listed.get(file)).data()));
    Stream.concat(commit.removed().stream(), commit.deletes().keySet().stream())
        .forEach(file -> deletesOf(file).forEach(delta::removeDeletes));
    storage
        .inParallel(
            commit.deletes().entrySet(),
            marked ->
                positions.write(
                    marked.getKey().object(),
                    marked.getValue(),
                    spec(),
                    partitionOf(marked.getKey())))
        .forEach(delta::addDeletes);
    return delta;
  }

  private List<DeleteFile> deletesOf(TableFile file) {
    Listed known = listed.get(file);
    return known == null ? List.of() : known.deletes();
  }

  private DataFile describe(TableFile file) {
    DataFiles.Builder described =
        DataFiles.builder(spec())
            .withPath(storage.objects().uri(file.object().key()))
            .withFormat(FileFormat.PARQUET)
            .withFileSizeInBytes(file.object().size())
            .withSortOrder(table.sortOrders().get(layout.sortOrderId()));
    if (spec().isPartitioned()) {
      described.withPartition(partitionOf(file));
    }
    return FileMetrics.addTo(described, ParquetFooters.read(storage.objects(), file.object()))
        .build();
  }

  private PartitionData partitionOf(TableFile file) {
    PartitionData partition = new PartitionData(spec().partitionType());
    List<?> values = (List<?>) file.partition();
    for (int level = 0; level < values.size(); level++) {
      partition.set(level, values.get(level));
    }
    return partition;
  }

  private PartitionSpec spec() {
    return requireNonNull(table.specs().get(layout.specId()));
  }
}
