package dev.lakestream.internal.delta;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.Storage;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.Row;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.CommitInfo;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.checkpoints.CheckpointMetaData;
import io.delta.kernel.internal.checkpoints.Checkpointer;
import io.delta.kernel.internal.replay.CreateCheckpointIterator;
import io.delta.kernel.internal.util.FileNames;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code _delta_log} folder of one table. Not safe for use by several threads at once. */
public final class DeltaLog {
  private static final int CHECKPOINT_INTERVAL = 10;
  private static final ObjectReader ACTIONS = new ObjectMapper().readerFor(JsonNode.class);
  // Hadoop's local file system leaves a checksum, with a dot in front, beside an outsider's file.
  private static final Pattern VERSIONED = Pattern.compile(".*/\\.?(\\d{20})\\.[^/]*");

  /** A commit, a checkpoint or whatever else belongs to one version. */
  record Entry(String key, long version, long modifiedMillis) {
    boolean isCommit() {
      return FileNames.isCommitFile(key);
    }

    boolean isCheckpoint() {
      return FileNames.isClassicCheckpointFile(key);
    }
  }

  private final ObjectStore objects;
  private final String tableFolder;
  private final String folder;
  private final String remedy;
  private final LogFiles files;
  private final StoreEngine engine;

  /** The log of a stream's own table. */
  DeltaLog(ObjectStore objects, String tableFolder) {
    this(
        objects,
        tableFolder,
        "take delta out of option 'table.formats' and put it back, which builds the table again");
  }

  /** {@code remedy} finishes the sentence "If this lasts,". */
  public DeltaLog(ObjectStore objects, String tableFolder, String remedy) {
    this.remedy = remedy;
    this.objects = objects;
    this.tableFolder = tableFolder;
    this.folder = tableFolder + "/_delta_log";
    this.files = new LogFiles(objects);
    this.engine = new StoreEngine(files);
  }

  String tableFolder() {
    return tableFolder;
  }

  /**
   * Runs a step that uses this log. A log that seems broken is mostly one that another job is
   * changing, so all but the store's own failures are worth another try.
   */
  public <T> T attempt(String action, Callable<T> step) {
    try {
      return step.call();
    } catch (Exception e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof LakestreamException ours) {
          throw ours;
        }
      }
      throw UNAVAILABLE.error(
          e,
          "Cannot %s the Delta table %s: %s. If this lasts, %s.",
          action,
          objects.uri(tableFolder),
          e,
          remedy);
    }
  }

  public Optional<Snapshot> findLatest() {
    try {
      return Optional.of(TableManager.loadSnapshot(LogFiles.path(tableFolder)).build(engine));
    } catch (TableNotFoundException e) {
      return Optional.empty();
    }
  }

  public Snapshot at(long version) {
    return TableManager.loadSnapshot(LogFiles.path(tableFolder)).atVersion(version).build(engine);
  }

  Optional<Long> transactionVersion(Snapshot snapshot, String application) {
    return snapshot.getLatestTransactionVersion(engine, application);
  }

  public void forEachFile(Snapshot snapshot, Consumer<AddFile> action) throws IOException {
    try (CloseableIterator<Row> rows =
        Utils.intoRows(
            ((ScanImpl) snapshot.getScanBuilder().build())
                .getScanFiles(engine, /* includeStats= */ true))) {
      rows.forEachRemaining(
          row -> action.accept(new AddFile(row.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL))));
    }
  }

  /** The actions of one commit. */
  public List<JsonNode> read(long version) throws IOException {
    return ACTIONS.<JsonNode>readValues(files.read(commitPath(version))).readAll();
  }

  /** Fails if that version exists, or if the one before is no longer as it was read here. */
  public void commit(long version, List<Row> actions) throws IOException {
    // A version's name is free again once it has expired, or the table has been made anew.
    if (version > 0 && !files.isUnchanged(commitPath(version - 1))) {
      throw new IOException("it was replaced meanwhile");
    }
    engine
        .getJsonHandler()
        .writeJsonFileAtomically(
            commitPath(version), Utils.toCloseableIterator(actions.iterator()), false);
  }

  /**
   * Writes a checkpoint of a version if the last one is far enough behind.
   *
   * @return the version of the last checkpoint
   */
  public long checkpointIfDue(long version, long lastCheckpoint) throws IOException {
    if (version - lastCheckpoint < CHECKPOINT_INTERVAL) {
      return lastCheckpoint;
    }
    writeCheckpoint(version);
    return version;
  }

  /** Its id tells this attempt from another job's equal one. */
  public static Row commitInfo(Storage storage, String operation) {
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

  /** It keeps no record of removed files, which only VACUUM would want. */
  void writeCheckpoint(long version) throws IOException {
    Snapshot snapshot = at(version);
    CreateCheckpointIterator actions =
        new CreateCheckpointIterator(engine, snapshot.getLogSegment(), Long.MAX_VALUE);
    try {
      engine.writeParquetFileAtomically(
          FileNames.checkpointFileSingular(snapshot.getLogPath(), version).toString(), actions);
    } catch (FileAlreadyExistsException e) {
      return; // Another job's is as good.
    }
    new Checkpointer(snapshot.getLogPath())
        .writeLastCheckpointFile(
            engine,
            new CheckpointMetaData(version, actions.getNumberOfAddActions(), Optional.empty()));
  }

  List<String> listKeys() {
    return objects.list(folder).stream().map(ObjectStore.Listed::key).toList();
  }

  /** Oldest first. */
  List<Entry> listEntries() {
    return objects.list(folder).stream()
        .<Entry>mapMulti(
            (found, entries) -> {
              Matcher name = VERSIONED.matcher(found.key());
              if (name.matches()) {
                long version = Long.parseLong(name.group(1));
                entries.accept(new Entry(found.key(), version, found.modifiedMillis()));
              }
            })
        .sorted(Comparator.comparingLong(Entry::version))
        .toList();
  }

  void delete(Entry entry) {
    objects.delete(entry.key());
  }

  /** Newest first, so that an interruption leaves an older table and not a broken one. */
  void deleteAll() {
    listKeys().stream().sorted(Comparator.reverseOrder()).forEach(objects::delete);
  }

  private String commitPath(long version) {
    return FileNames.deltaFile(LogFiles.path(folder), version);
  }
}
