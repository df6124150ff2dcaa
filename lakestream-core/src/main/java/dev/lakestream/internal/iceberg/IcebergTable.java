package dev.lakestream.internal.iceberg;

import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.FileChange;
import dev.lakestream.internal.table.LakeTable;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * One of a stream's Iceberg tables. Each snapshot carries the journal position that it reaches, and
 * is valid only on top of the snapshot that it started from.
 */
final class IcebergTable implements LakeTable {
  static final String POSITION = "lakestream.position";
  private static final String COMMITTED_MILLIS = "lakestream.committed-ms";
  private static final String FOREIGN_COMMIT = "lakestream.foreign-commit";

  private final Storage storage;
  private final TableIdentifier identifier;
  private final Table table;
  private long position;
  private @Nullable String foreignCommit;

  IcebergTable(Storage storage, TableIdentifier identifier, Table table) {
    this.storage = storage;
    this.identifier = identifier;
    this.table = table;
    this.position = position(table, SnapshotUtil.currentAncestors(table));
    this.foreignCommit = foreignCommit(table, SnapshotUtil.currentAncestors(table));
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public Optional<String> foreignCommit() {
    return Optional.ofNullable(foreignCommit);
  }

  @Override
  public void apply(FileChange change) {
    List<DataFile> added = storage.inParallel(change.added(), this::describe);
    position = CatalogFailures.translating("commit to", identifier, () -> commit(change, added));
    if (change.kind() == FileChange.Kind.REPLACE_ALL) {
      foreignCommit = null;
    }
  }

  private long commit(FileChange change, List<DataFile> added) {
    Transaction transaction = table.newTransaction();
    SnapshotUpdate<?> update = update(transaction, change, added);
    update.set(POSITION, Long.toString(change.position()));
    update.set(COMMITTED_MILLIS, Long.toString(storage.now()));
    // Iceberg retries a commit on top of whatever landed meanwhile, and asks this each time.
    update.validateWith(
        ancestors ->
            position(transaction.table(), ancestors) == position
                && (foreignCommit != null
                    || foreignCommit(transaction.table(), ancestors) == null));
    update.commit();
    // The properties outlive the snapshots, should somebody expire all of ours.
    UpdateProperties properties =
        transaction.updateProperties().set(POSITION, Long.toString(change.position()));
    if (foreignCommit == null || change.kind() == FileChange.Kind.REPLACE_ALL) {
      properties.remove(FOREIGN_COMMIT);
    } else {
      properties.set(FOREIGN_COMMIT, foreignCommit);
    }
    properties.commit();
    transaction.commitTransaction();
    return change.position();
  }

  private SnapshotUpdate<?> update(
      Transaction transaction, FileChange change, List<DataFile> added) {
    Snapshot current = transaction.table().currentSnapshot();
    if (change.kind() == FileChange.Kind.APPEND || current == null) {
      AppendFiles append = transaction.newAppend();
      added.forEach(append::appendFile);
      return append;
    } else if (change.kind() == FileChange.Kind.REWRITE) {
      RewriteFiles rewrite = transaction.newRewrite().validateFromSnapshot(current.snapshotId());
      change
          .removed()
          .forEach(
              file -> rewrite.deleteFile(named(file).withRecordCount(file.rowCount()).build()));
      added.forEach(rewrite::addFile);
      return rewrite;
    } else if (change.kind() == FileChange.Kind.DELETE) {
      DeleteFiles delete = transaction.newDelete();
      change.removed().forEach(file -> delete.deleteFile(storage.objects().uri(file.key())));
      return delete;
    }
    OverwriteFiles overwrite =
        transaction.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
    added.forEach(overwrite::addFile);
    return overwrite;
  }

  @Override
  public Set<String> fetchNamedObjects() {
    String root = storage.objects().uri("tables");
    return CatalogFailures.translating("read", identifier, () -> NamedFiles.of(table)).stream()
        .filter(uri -> uri.startsWith(root))
        .map(uri -> "tables" + uri.substring(root.length()))
        .collect(Collectors.toSet());
  }

  /** Not with expireSnapshots(), which refuses a table whose files are not its own to delete. */
  @Override
  public void expire(long beforeMillis) {
    TableOperations operations = ((HasTableOperations) table).operations();
    TableMetadata base = operations.current();
    Set<Long> held =
        base.refs().values().stream().map(SnapshotRef::snapshotId).collect(Collectors.toSet());
    List<Long> expired =
        base.snapshots().stream()
            .filter(
                snapshot ->
                    !held.contains(snapshot.snapshotId())
                        && committedMillis(snapshot) < beforeMillis)
            .map(Snapshot::snapshotId)
            .toList();
    if (!expired.isEmpty()) {
      CatalogFailures.translating(
          "expire snapshots of",
          identifier,
          () -> {
            operations.commit(base, TableMetadata.buildFrom(base).removeSnapshots(expired).build());
            return operations.refresh();
          });
    }
  }

  private static long committedMillis(Snapshot snapshot) {
    String ours = snapshot.summary().get(COMMITTED_MILLIS);
    return ours == null ? snapshot.timestampMillis() : Long.parseLong(ours);
  }

  private static long position(Table table, Iterable<Snapshot> newestFirst) {
    for (Snapshot snapshot : newestFirst) {
      String position = snapshot.summary().get(POSITION);
      if (position != null) {
        return Long.parseLong(position);
      }
    }
    return Long.parseLong(table.properties().getOrDefault(POSITION, "0"));
  }

  private static @Nullable String foreignCommit(Table table, Iterable<Snapshot> newestFirst) {
    Iterator<Snapshot> snapshots = newestFirst.iterator();
    Snapshot newest = snapshots.hasNext() ? snapshots.next() : null;
    return newest == null || newest.summary().containsKey(POSITION)
        ? table.properties().get(FOREIGN_COMMIT)
        : "snapshot " + newest.snapshotId() + " (" + newest.operation() + ")";
  }

  private DataFile describe(ParquetObject file) {
    return FileMetrics.addTo(named(file), ParquetFooters.read(storage.objects(), file)).build();
  }

  private DataFiles.Builder named(ParquetObject file) {
    return DataFiles.builder(org.apache.iceberg.PartitionSpec.unpartitioned())
        .withPath(storage.objects().uri(file.key()))
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(file.size());
  }
}
