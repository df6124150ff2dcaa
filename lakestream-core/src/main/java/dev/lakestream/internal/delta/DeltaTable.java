package dev.lakestream.internal.delta;

import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.FileChange;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.internal.table.TableFormat;
import io.delta.kernel.Snapshot;
import io.delta.kernel.data.Row;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.actions.SingleAction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One of a stream's Delta tables. A commit is tried only as the version after the one whose
 * position was read, and never moved on top of another, so no change can land twice.
 */
final class DeltaTable implements LakeTable {

  private final Storage storage;
  private final DeltaLog log;
  private final DeltaSchema schema;
  private final FileActions files;
  private TableState state = TableState.ABSENT;
  private long checkpointVersion;

  DeltaTable(Storage storage, DeltaLog log, DeltaSchema schema) throws IOException {
    this.storage = storage;
    this.log = log;
    this.schema = schema;
    this.files = new FileActions(storage, log.tableFolder());
    Optional<Snapshot> latest = log.findLatest();
    if (latest.isPresent()) {
      TableFormat.checkVersion(
          latest.get().getMetadata().getConfiguration(),
          "the Delta table " + storage.objects().uri(log.tableFolder()));
      state = TableState.of(log, latest.get());
      checkpointVersion = latest.get().getLogSegment().getCheckpointVersionOpt().orElse(0L);
    }
  }

  boolean exists() {
    return state.metadata() != null;
  }

  /** Creates the table, or gives it newer columns. A job that knows only older ones leaves it. */
  void installSchema() throws IOException {
    Metadata current = state.metadata();
    if (current == null || schema.compareWith(current) > 0) {
      String operation = current == null ? "CREATE TABLE" : "UPDATE SCHEMA";
      commit(operation, state.position(), state.isIntact(), ownMetadata(), List.of());
    }
  }

  private Metadata ownMetadata() {
    Metadata current = state.metadata();
    return current == null
        ? schema.metadata(storage.newId(), Optional.of(storage.now()))
        : schema.metadata(current.getId(), current.getCreatedTime());
  }

  @Override
  public long position() {
    return state.position();
  }

  @Override
  public Optional<String> foreignCommit() {
    return state.isIntact()
        ? Optional.empty()
        : Optional.of("version " + (state.intactVersion() + 1));
  }

  @Override
  public void apply(FileChange change) {
    log.attempt(
        "commit to",
        () -> {
          switch (change.kind()) {
            case APPEND -> change("WRITE", change, /* dataChange= */ true);
            case REWRITE -> change("OPTIMIZE", change, /* dataChange= */ false);
            case DELETE -> change("DELETE", change, /* dataChange= */ true);
            case REPLACE_ALL -> replaceAll(change);
          }
          return state;
        });
  }

  private void change(String operation, FileChange change, boolean dataChange) throws IOException {
    List<Row> actions = new ArrayList<>(files.add(change.added(), dataChange));
    change.removed().forEach(file -> actions.add(files.remove(file, dataChange)));
    commit(operation, change.position(), state.isIntact(), null, actions);
  }

  /** Touches only the files that differ: a commit may not both remove and add a file. */
  private void replaceAll(FileChange change) throws IOException {
    Map<String, ParquetObject> missing = new LinkedHashMap<>();
    change.added().forEach(file -> missing.put(file.key(), file));
    List<Row> actions = new ArrayList<>();
    Snapshot snapshot = log.at(state.version());
    log.forEachFile(
        snapshot,
        file -> {
          if (file.getDeletionVector().isPresent()
              || missing.remove(files.key(file.getPath())) == null) {
            actions.add(files.remove(file, true));
          }
        });
    actions.addAll(files.add(List.copyOf(missing.values()), true));
    // An outsider may have changed the columns, the properties or the protocol too.
    boolean restore = !state.isIntact() && schema.compareWith(snapshot.getMetadata()) >= 0;
    commit("WRITE", change.position(), true, restore ? ownMetadata() : null, actions);
  }

  private void commit(
      String operation,
      long position,
      boolean intact,
      @Nullable Metadata newMetadata,
      List<Row> fileActions)
      throws IOException {
    long version = state.version() + 1;
    long intactVersion = intact ? version : state.intactVersion();
    List<Row> actions = new ArrayList<>();
    actions.add(DeltaLog.commitInfo(storage, operation));
    if (newMetadata != null) {
      actions.add(SingleAction.createProtocolSingleAction(schema.protocol().toRow()));
      actions.add(SingleAction.createMetadataSingleAction(newMetadata.toRow()));
    }
    actions.add(transaction(TableState.POSITION, position));
    actions.add(transaction(TableState.INTACT_VERSION, intactVersion));
    actions.addAll(fileActions);
    log.commit(version, actions);
    Metadata metadata = newMetadata == null ? state.metadata() : newMetadata;
    state = new TableState(version, position, intactVersion, intactVersion, metadata);

    checkpointVersion = log.checkpointIfDue(version, checkpointVersion);
  }

  /** With no time, so that no retention setting can expire it. */
  private static Row transaction(String name, long value) {
    return SingleAction.createTxnSingleAction(
        new SetTransaction(name, value, Optional.empty()).toRow());
  }

  @Override
  public Set<String> fetchNamedObjects() {
    return new DeltaVersions(log, files).fetchNamedObjects();
  }

  @Override
  public void expire(long beforeMillis) {
    // Notes of outsiders after our last commit stay, since they show that nothing was changed.
    long newest = state.isIntact() ? state.ownVersion() : state.version();
    new DeltaVersions(log, files).expire(newest, beforeMillis, Integer.MAX_VALUE);
  }
}
