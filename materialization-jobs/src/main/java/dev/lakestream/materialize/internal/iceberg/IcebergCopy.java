package dev.lakestream.materialize.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.iceberg.CatalogFailures;
import dev.lakestream.internal.iceberg.NamedFiles;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.materialize.internal.copy.CopySpec;
import dev.lakestream.materialize.internal.copy.TableLayout;
import dev.lakestream.materialize.internal.files.CopyFolder;
import dev.lakestream.materialize.internal.files.FileCommit;
import dev.lakestream.materialize.internal.files.FileTable;
import dev.lakestream.materialize.internal.files.TableFile;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * A copy's Iceberg table. Each of its snapshots carries the bookmark, so that rolling the table
 * back takes the copy with it. A table property has it too, should somebody expire them all.
 */
final class IcebergCopy implements FileTable {
  static final String BOOKMARK = "lakestream.bookmark";
  private static final String COPY = "lakestream.copy";

  private final CopySpec copy;
  private final Storage storage;
  private final TableIdentifier identifier;
  private @Nullable Table table;
  private @Nullable IcebergFiles files;
  private @Nullable String bookmark;

  /** The snapshot that the next commit must follow. */
  private long snapshotId = -1;

  /** The definition of a table that has no bookmark yet, which comes with its first. */
  private TableMetadata.@Nullable Builder firstDefinition;

  IcebergCopy(CopySpec copy) {
    this.copy = copy;
    this.storage = copy.place().storage();
    this.identifier = TableIdentifier.of(copy.namespace(), copy.table());
    this.table = attempt("open", this::load).orElse(null);
    if (table != null) {
      TableFormat.checkVersion(table.properties(), "the Iceberg table " + identifier);
      if (!table.properties().containsKey(COPY)) {
        throw LakestreamException.Kind.ALREADY_EXISTS.error(
            "The Iceberg table %s exists, and is not a copy. Drop it, or set option '%s' to another name.",
            identifier, copy.policy().key(CopyOptions.TABLE));
      }
      snapshotId = idOf(SnapshotUtil.currentAncestors(table));
      bookmark =
          StreamSupport.stream(SnapshotUtil.currentAncestors(table).spliterator(), false)
              .flatMap(snapshot -> Stream.ofNullable(snapshot.summary().get(BOOKMARK)))
              .findFirst()
              .orElse(table.properties().get(BOOKMARK));
    }
  }

  private Optional<Table> load() {
    try {
      return Optional.of(copy.place().catalog().loadTable(identifier));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  @Override
  public Optional<String> bookmark() {
    return Optional.ofNullable(bookmark);
  }

  @Override
  public List<Column> define(TableLayout layout) {
    IcebergLayout wanted = new IcebergLayout(layout, copy);
    if (table == null) {
      table = attempt("create", this::create);
    }
    TableMetadata base = operations().current();
    if (bookmark == null) {
      firstDefinition = wanted.install(base);
    } else {
      TableMetadata evolved = wanted.evolve(base).build();
      if (!evolved.changes().isEmpty()) {
        commitMetadata(base, evolved);
      }
    }
    files = new IcebergFiles(storage, table, folder(), wanted);
    return layout.columns();
  }

  /**
   * Creation renumbers fields, so it takes only columns that get the ids which they have anyway.
   */
  private Table create() {
    Catalog catalog = copy.place().catalog();
    if (catalog instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(identifier.namespace())) {
      try {
        namespaces.createNamespace(identifier.namespace());
      } catch (AlreadyExistsException expected) {
        // Another copy was first.
      }
    }
    return catalog
        .buildTable(
            identifier, IcebergSchemas.of(List.of(StreamColumns.PARTITION, StreamColumns.OFFSET)))
        .withLocation(
            storage.objects().uri(CopyFolder.keyOf("iceberg", copy.name()) + "-" + storage.newId()))
        .withProperty(COPY, copy.policy().name())
        .withProperty(TableFormat.VERSION_PROPERTY, Integer.toString(StoredJson.FORMAT_VERSION))
        .withProperty(TableProperties.FORMAT_VERSION, "2")
        .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
        .withProperty(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "2")
        .withProperty(TableProperties.MANIFEST_MIN_MERGE_COUNT, "8")
        .create();
  }

  @Override
  public String folder() {
    return IcebergFiles.keyOf(storage, table().location())
        .orElseThrow(
            () ->
                INVALID.error(
                    "The Iceberg table %s is at %s, outside %s. Correct the connection's 'warehouse', or use a catalog that lets clients choose locations.",
                    identifier, table().location(), storage.objects().uri("")));
  }

  @Override
  public Object partitionOf(List<@Nullable Object> values) {
    return values;
  }

  @Override
  public List<TableFile> files(boolean needsAll) {
    return snapshotId < 0
        ? List.of()
        : attempt("read", () -> requireNonNull(files).list(snapshotId, needsAll));
  }

  @Override
  public boolean marksDeletes() {
    return true;
  }

  @Override
  public BitSet deletedRows(TableFile file) {
    return requireNonNull(files).deletedRows(file);
  }

  @Override
  public void commit(FileCommit commit) {
    if (firstDefinition != null) {
      commitMetadata(
          operations().current(),
          firstDefinition.setProperties(Map.of(BOOKMARK, commit.bookmark())).build());
      firstDefinition = null;
    } else {
      snapshotId = attempt("commit to", () -> commitSnapshot(commit));
    }
    bookmark = commit.bookmark();
  }

  private long commitSnapshot(FileCommit commit) {
    Transaction transaction = table().newTransaction();
    SnapshotUpdate<?> update = requireNonNull(files).update(transaction, commit, snapshotId);
    update.set(BOOKMARK, commit.bookmark());
    // Iceberg retries a commit on top of whatever landed meanwhile, and asks this each time.
    update.validateWith(ancestors -> idOf(ancestors) == snapshotId);
    update.commit();
    long committed =
        ((HasTableOperations) transaction.table())
            .operations()
            .current()
            .currentSnapshot()
            .snapshotId();
    transaction.updateProperties().set(BOOKMARK, commit.bookmark()).commit();
    transaction.commitTransaction();
    return committed;
  }

  @Override
  public void expire(long beforeMillis, int mostKept) {
    long keptFrom = Long.MIN_VALUE;
    int kept = 0;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table())) {
      keptFrom = snapshot.timestampMillis();
      if (keptFrom < beforeMillis || ++kept == mostKept) {
        break;
      }
    }
    long oldest = keptFrom;
    if (StreamSupport.stream(table().snapshots().spliterator(), false)
        .anyMatch(snapshot -> snapshot.timestampMillis() < oldest)) {
      attempt(
          "expire snapshots of",
          () -> {
            table()
                .expireSnapshots()
                .expireOlderThan(oldest)
                .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
                .commit();
            return oldest;
          });
    }
  }

  @Override
  public Set<String> namedObjects() {
    return attempt("read", () -> NamedFiles.of(table())).stream()
        .flatMap(uri -> IcebergFiles.keyOf(storage, uri).stream())
        .collect(Collectors.toSet());
  }

  private void commitMetadata(TableMetadata base, TableMetadata changed) {
    attempt(
        "change",
        () -> {
          operations().commit(base, changed);
          return operations().refresh();
        });
  }

  private static long idOf(Iterable<Snapshot> newestFirst) {
    Iterator<Snapshot> snapshots = newestFirst.iterator();
    return snapshots.hasNext() ? snapshots.next().snapshotId() : -1;
  }

  private Table table() {
    return requireNonNull(table);
  }

  private TableOperations operations() {
    return ((HasTableOperations) table()).operations();
  }

  private <T> T attempt(String action, Supplier<T> call) {
    return CatalogFailures.translating(action, identifier, call);
  }
}
