package dev.lakestream.internal.operate;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.Lag;
import dev.lakestream.internal.compact.LastErrors;
import dev.lakestream.internal.compact.LastErrors.Failure;
import dev.lakestream.internal.compact.LastErrors.Step;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How far the materialization job has come with a stream, and what holds it up. */
final class MaterializationTable {
  static final SystemTable TABLE =
      SystemTable.of(
          "materialization",
          "One row for the stream's compaction, and one for each of its tables in each format.",
          false,
          new Layout<Stage>()
              .text("stage", "`compaction`, `iceberg` or `delta`.", row -> row.name)
              .text(
                  "table_name",
                  "The table, or that of its dead letters. NULL for compaction.",
                  row -> row.table)
              .number(
                  "journal_position",
                  "The entry of the stream's journal that it has reached. A table skips those that do not change it. NULL if the table cannot be opened.",
                  row -> row.position)
              .flag(
                  "is_behind",
                  "Whether records wait for compaction, or the table lacks a change that the journal has.",
                  row -> row.behind)
              .number(
                  "offset_lag",
                  "The offsets that wait for compaction. NULL for a table.",
                  row -> row.lag)
              .time(
                  "oldest_wal_time",
                  "When the oldest of them was appended.",
                  row -> row.oldestMillis)
              .text("location", "The table's folder.", row -> row.location)
              .text(
                  "foreign_commit",
                  "A commit to the table that was not the stream's. It stays until `rebuild_table` is called.",
                  row -> row.foreignCommit)
              .text(
                  "last_error",
                  "Why the job's last attempt failed, or else why the table cannot be opened now. NULL once an attempt succeeds.",
                  row -> row.failure.map(Failure::message).orElse(null))
              .time(
                  "last_error_time",
                  "When it failed.",
                  row -> row.failure.map(Failure::millis).orElse(null)),
          MaterializationTable::rows);

  private MaterializationTable() {}

  private static final class Stage {
    final String name;
    Optional<Failure> failure;
    @Nullable String table;
    @Nullable Long position;
    @Nullable Boolean behind;
    @Nullable Long lag;
    @Nullable Long oldestMillis;
    @Nullable String location;
    @Nullable String foreignCommit;

    /** It shows the latest failure of any of the steps. */
    Stage(String name, Storage storage, StreamDescriptor stream, Step... steps) {
      LastErrors errors = new LastErrors(storage);
      this.name = name.toLowerCase(Locale.ROOT);
      this.failure =
          Stream.of(steps)
              .flatMap(step -> storage.retrying(() -> errors.find(stream.ref(), step)).stream())
              .max(Comparator.comparingLong(Failure::millis));
    }
  }

  private static Iterator<Stage> rows(Warehouse warehouse, StreamDescriptor stream) {
    Storage storage = warehouse.storage();
    JournalEntry last = storage.retrying(new Journal(storage, stream.ref())::fetchLast);
    List<Stage> stages = new ArrayList<>(List.of(compaction(storage, stream, last)));
    for (TableFormat format : warehouse.tables().enabled(stream)) {
      for (TableRole role : TableRole.values()) {
        stages.add(table(storage, stream, last, format, role));
      }
    }
    return stages.iterator();
  }

  private static Stage compaction(Storage storage, StreamDescriptor stream, JournalEntry last) {
    Stage stage =
        new Stage(
            "compaction",
            storage,
            stream,
            Step.PLAN,
            Step.TASK,
            Step.COMMIT,
            Step.UPKEEP,
            Step.CLEAN);
    Lag lag = Lag.fetch(storage, stream, last);
    stage.position = last.position();
    stage.behind = lag.offsets() > 0;
    stage.lag = lag.offsets();
    stage.oldestMillis = lag.offsets() > 0 ? lag.oldestMillis() : null;
    return stage;
  }

  private static Stage table(
      Storage storage,
      StreamDescriptor stream,
      JournalEntry last,
      TableFormat format,
      TableRole role) {
    Stage stage = new Stage(format.kind().name(), storage, stream, Step.of(format.kind()));
    stage.table = stream.id().namespace() + "." + role.tableName(stream.id());
    stage.location = storage.objects().uri(role.folder(stream));
    try {
      LakeTable table = format.openOrCreate(stream, role);
      stage.position = table.position();
      stage.behind = table.position() < role.lastChange(last);
      stage.foreignCommit = table.foreignCommit().orElse(null);
    } catch (LakestreamException e) {
      // This is when the other rows are needed most.
      Failure now = new Failure(String.valueOf(e.getMessage()), storage.now());
      stage.failure = Optional.of(stage.failure.orElse(now));
    }
    return stage;
  }
}
