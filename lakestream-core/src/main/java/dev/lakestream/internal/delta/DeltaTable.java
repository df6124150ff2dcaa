package dev.lakestream.internal.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.FileChange;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.internal.table.TableFormat;
import io.delta.kernel.Snapshot;
import io.delta.kernel.data.Row;
import io.delta.kernel.internal.actions.CommitInfo;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.actions.SingleAction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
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
  private static final int CHECKPOINT_INTERVAL = 10;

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
    actions.add(commitInfo(operation));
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

    if (version - checkpointVersion >= CHECKPOINT_INTERVAL) {
      log.writeCheckpoint(version);
      checkpointVersion = version;
    }
  }

  /** Its id tells this attempt from another job's equal one. */
  private Row commitInfo(String operation) {
    CommitInfo info =
        new CommitInfo(
            Optional.empty(),
            storage.now(),
            Optional.of("Lakestream"),
            Optional.of(operation),
            Map.of(),
            Optional.of(false),
            Optional.of(storage.newId()),
            Map.of());
    return SingleAction.createCommitInfoSingleAction(info.toRow());
  }

  /** With no time, so that no retention setting can expire it. */
  private static Row transaction(String name, long value) {
    return SingleAction.createTxnSingleAction(
        new SetTransaction(name, value, Optional.empty()).toRow());
  }

  /** An older version holds only files that the newest holds, or that a later commit removed. */
  @Override
  public Set<String> fetchNamedObjects() {
    return log.attempt(
        "read",
        () -> {
          Snapshot latest = log.findLatest().orElseThrow();
          Set<String> keys = new HashSet<>(log.listKeys());
          log.forEachFile(latest, file -> keys.add(files.key(file.getPath())));
          List<DeltaLog.Entry> commits =
              log.listEntries().stream().filter(DeltaLog.Entry::isCommit).skip(1).toList();
          for (DeltaLog.Entry commit : commits) {
            for (JsonNode action : log.read(commit.version())) {
              if (action.has("remove")) {
                keys.add(files.key(action.at("/remove/path").asText()));
              }
            }
          }
          return keys;
        });
  }

  @Override
  public void expire(long beforeMillis) {
    log.attempt("expire the log of", () -> deleteVersionsBefore(beforeMillis));
  }

  /**
   * The log must start at a checkpoint, so up to an interval of expired versions stay. When even
   * the newest has expired it gets a checkpoint, or an idle table would keep removed files forever.
   *
   * @return the oldest version that is left
   */
  private long deleteVersionsBefore(long millis) throws IOException {
    // Notes of outsiders after our last commit stay, since they show that nothing was changed.
    long newest = state.isIntact() ? state.ownVersion() : state.version();
    List<DeltaLog.Entry> entries = log.listEntries();
    Set<Long> checkpoints = new HashSet<>();
    entries.stream()
        .filter(DeltaLog.Entry::isCheckpoint)
        .forEach(e -> checkpoints.add(e.version()));
    long start = 0;
    for (DeltaLog.Entry entry : entries) {
      long version = entry.version();
      if (entry.isCommit() && (version == newest || checkpoints.contains(version))) {
        if (version > newest || committedMillis(entry) >= millis) {
          break;
        }
        start = version;
      }
    }
    if (start > 0 && !checkpoints.contains(start)) {
      log.writeCheckpoint(start);
    }
    for (DeltaLog.Entry entry : entries) {
      if (entry.version() < start) {
        log.delete(entry);
      }
    }
    return start;
  }

  private long committedMillis(DeltaLog.Entry commit) throws IOException {
    return log.read(commit.version()).stream()
        .map(action -> action.at("/commitInfo/timestamp"))
        .filter(JsonNode::isNumber)
        .mapToLong(JsonNode::asLong)
        .findFirst()
        .orElse(commit.modifiedMillis());
  }
}
