package dev.lakestream.materialize.internal.delta;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.delta.DeltaColumns;
import dev.lakestream.internal.delta.DeltaLog;
import dev.lakestream.internal.delta.DeltaVersions;
import dev.lakestream.internal.delta.FileActions;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.SchemaHistory;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.materialize.internal.copy.CopySpec;
import dev.lakestream.materialize.internal.copy.TableLayout;
import dev.lakestream.materialize.internal.files.CopyFolder;
import dev.lakestream.materialize.internal.files.FileCommit;
import dev.lakestream.materialize.internal.files.FileTable;
import dev.lakestream.materialize.internal.files.TableFile;
import io.delta.kernel.Snapshot;
import io.delta.kernel.data.Row;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.DomainMetadata;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.util.VectorUtils;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A copy's Delta table, whose bookmark is the domain metadata of each commit. It has no deletion
 * vectors, which many readers refuse, so a file with a deleted row is rewritten.
 */
final class DeltaCopy implements FileTable {
  private static final String DOMAIN = "lakestream.bookmark";
  private static final String NAMES = "lakestream.physical-names";
  private static final Set<String> KNOWN_FEATURES =
      Set.of("appendOnly", "invariants", "columnMapping", "timestampNtz", "domainMetadata");

  private final CopySpec copy;
  private final Storage storage;
  private final String folder;
  private final DeltaLog log;
  private final FileActions actions;
  private @Nullable Metadata metadata;
  private @Nullable Protocol protocol;
  private @Nullable String bookmark;
  private @Nullable DeltaPartitions partitions;
  private Map<Integer, String> physicalNames = Map.of();
  private boolean isRedefined;
  private long version = -1;
  private long checkpointVersion;

  DeltaCopy(CopySpec copy) {
    this.copy = copy;
    this.storage = copy.place().storage();
    this.folder = CopyFolder.keyOf("delta", copy.name());
    this.log =
        new DeltaLog(
            storage.objects(), folder, "delete its folder, which has the copy built again");
    this.actions = new FileActions(storage, folder);
    log.attempt("open", log::findLatest)
        .ifPresent(latest -> log.attempt("open", () -> adopt(latest)));
  }

  private Snapshot adopt(Snapshot latest) throws IOException {
    TableFormat.checkVersion(
        latest.getMetadata().getConfiguration(),
        "the Delta table " + storage.objects().uri(folder));
    bookmark = latest.getDomainMetadata(DOMAIN).orElse(null);
    if (bookmark == null || !KNOWN_FEATURES.containsAll(latest.getProtocol().getWriterFeatures())) {
      throw LakestreamException.Kind.ALREADY_EXISTS.error(
          "The Delta table %s is not a copy, or another writer has given it features that the job lacks. Delete it, or set option '%s' to another name.",
          storage.objects().uri(folder), copy.policy().key(CopyOptions.TABLE));
    }
    metadata = latest.getMetadata();
    protocol = latest.getProtocol();
    version = latest.getVersion();
    checkpointVersion = latest.getLogSegment().getCheckpointVersionOpt().orElse(0L);
    // The next commit checks that this one is still the same, so it must be read now.
    var unused = log.read(version);
    return latest;
  }

  @Override
  public Optional<String> bookmark() {
    return Optional.ofNullable(bookmark);
  }

  @Override
  public List<Column> define(TableLayout layout) {
    Map<String, String> properties =
        new HashMap<>(metadata == null ? Map.of() : metadata.getConfiguration());
    String stored = properties.get(NAMES);
    PhysicalNames known =
        stored == null
            ? PhysicalNames.NONE
            : StoredJson.read(
                stored.getBytes(UTF_8), PhysicalNames.class, "property " + NAMES + " of " + folder);
    DeltaPartitions levels = new DeltaPartitions(layout, known.byId());
    List<Column> columns =
        Stream.concat(layout.columns().stream(), levels.derived().stream()).toList();
    PhysicalNames names = known.with(columns);
    Map<Integer, String> byId = names.byId();
    properties.put(NAMES, new String(StoredJson.write(names), UTF_8));
    properties.putAll(userProperties());

    DeltaColumns delta =
        new DeltaColumns(
            columns,
            SchemaHistory.flatten(columns).toList(),
            field -> requireNonNull(byId.get(field.id())),
            names.mapped());
    Metadata wanted =
        delta.metadata(
            metadata == null ? storage.newId() : metadata.getId(),
            metadata == null ? Optional.of(storage.now()) : metadata.getCreatedTime(),
            levels.columns().stream().map(Column::name).toList(),
            properties);
    isRedefined =
        metadata == null
            || !wanted.getSchemaString().equals(metadata.getSchemaString())
            || !wanted.getConfiguration().equals(metadata.getConfiguration());
    Protocol needed = delta.protocol(Set.of("domainMetadata"));
    protocol = protocol == null ? needed : protocol.merge(needed);
    metadata = wanted;
    partitions = levels;
    physicalNames = byId;
    if (isRedefined && bookmark != null) {
      commit(new FileCommit(List.of(), List.of(), Map.of(), true, bookmark));
    }
    return PhysicalNames.rename(layout.columns(), byId);
  }

  private Map<String, String> userProperties() {
    for (String key : copy.properties().keySet()) {
      if (key.matches("(?i)(delta|lakestream)\\..*")) {
        throw INVALID.error(
            "Cannot set option '%s': the job would not do what that property promises. Remove it.",
            copy.policy().key(CopyOptions.PROPERTIES + key));
      }
    }
    return copy.properties();
  }

  @Override
  public String folder() {
    return folder;
  }

  @Override
  public Object partitionOf(List<@Nullable Object> values) {
    return requireNonNull(partitions).spell(values, physicalNames);
  }

  @Override
  public List<TableFile> files(boolean needsAll) {
    return log.attempt(
        "read",
        () -> {
          List<AddFile> all = new ArrayList<>();
          log.forEachFile(log.at(version), all::add);
          all.sort(Comparator.comparingLong(AddFile::getModificationTime));
          List<TableFile> own = new ArrayList<>();
          for (AddFile file : all) {
            String key = actions.key(file.getPath());
            if (CopyFolder.isOwnFile(key) && file.getNumRecords().isPresent()) {
              own.add(
                  new TableFile(
                      new ParquetObject(key, file.getSize(), file.getNumRecords().get()),
                      VectorUtils.toJavaMap(file.getPartitionValues()),
                      0));
            } else if (needsAll) {
              throw INVALID.error(
                  "Another writer has added %s to a Delta table whose keys only the job can keep unique. Delete the table's folder, to have it built again.",
                  storage.objects().uri(key));
            }
          }
          return own;
        });
  }

  @Override
  public boolean marksDeletes() {
    return false;
  }

  @Override
  public BitSet deletedRows(TableFile file) {
    return new BitSet();
  }

  @Override
  public void commit(FileCommit commit) {
    List<Row> rows = new ArrayList<>();
    rows.add(DeltaLog.commitInfo(storage, commit.changesRows() ? "WRITE" : "OPTIMIZE"));
    if (isRedefined) {
      rows.add(SingleAction.createProtocolSingleAction(requireNonNull(protocol).toRow()));
      rows.add(SingleAction.createMetadataSingleAction(requireNonNull(metadata).toRow()));
    }
    rows.add(
        SingleAction.createDomainMetadataSingleAction(
            new DomainMetadata(DOMAIN, commit.bookmark(), false).toRow()));
    rows.addAll(
        storage.inParallel(
            commit.added(),
            file -> actions.add(file.object(), valuesOf(file), commit.changesRows())));
    commit
        .removed()
        .forEach(
            file -> rows.add(actions.remove(file.object(), valuesOf(file), commit.changesRows())));
    checkpointVersion =
        log.attempt(
            "commit to",
            () -> {
              log.commit(version + 1, rows);
              return log.checkpointIfDue(++version, checkpointVersion);
            });
    isRedefined = false;
    bookmark = commit.bookmark();
  }

  @SuppressWarnings("unchecked") // It is what partitionOf or files gave.
  private static Map<String, String> valuesOf(TableFile file) {
    return (Map<String, String>) file.partition();
  }

  @Override
  public void expire(long beforeMillis, int mostKept) {
    new DeltaVersions(log, actions).expire(version, beforeMillis, mostKept);
  }

  @Override
  public Set<String> namedObjects() {
    return new DeltaVersions(log, actions).fetchNamedObjects();
  }
}
