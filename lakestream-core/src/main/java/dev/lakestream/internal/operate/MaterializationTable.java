package dev.lakestream.internal.operate;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamCopies;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.CopyReports;
import dev.lakestream.internal.compact.Lag;
import dev.lakestream.internal.compact.LastErrors;
import dev.lakestream.internal.compact.LastErrors.Failure;
import dev.lakestream.internal.compact.LastErrors.Step;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.read.plan.Offsets;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How far the materialization job has come with a stream, and what holds it up. */
final class MaterializationTable {
  static final SystemTable TABLE =
      SystemTable.of(
          "materialization",
          "One row for the stream's compaction, one for each of its tables in each format, and one for each [copy](copies.md).",
          false,
          new Layout<Stage>()
              .text("stage", "`compaction`, `iceberg`, `delta` or `copy.NAME`.", row -> row.name)
              .text(
                  "table_name",
                  "The table, or that of its dead letters. NULL for compaction.",
                  row -> row.table)
              .number(
                  "journal_position",
                  "The entry of the stream's journal that it has reached. A table skips those that do not change it. NULL for a copy, or if the table cannot be opened.",
                  row -> row.position)
              .flag(
                  "is_behind",
                  "Whether records wait for compaction, or the table or copy lacks what has been compacted.",
                  row -> row.behind)
              .number(
                  "offset_lag",
                  "The offsets that compaction or the copy has yet to take. NULL for a table.",
                  row -> row.lag)
              .time(
                  "oldest_wal_time",
                  "When the oldest that waits for compaction was appended.",
                  row -> row.oldestMillis)
              .text(
                  "location",
                  "The table's folder, or where a copy's target keeps it.",
                  row -> row.location)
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
                  row -> row.failure.map(Failure::millis).orElse(null))
              .text("copy_target", "A copy's target.", row -> row.target)
              .text(
                  "copy_state",
                  "`waiting` for the job's first look, `running`, `paused` or `failing`.",
                  row -> row.state)
              .number(
                  "copy_left_out",
                  "The records that a copy has rejected, and the trimmed offsets that it has skipped.",
                  row -> row.leftOut),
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
    @Nullable String target;
    @Nullable String state;
    @Nullable Long leftOut;

    /** It shows the latest failure of any of the steps. */
    Stage(String name, Storage storage, StreamDescriptor stream, Step... steps) {
      LastErrors errors = new LastErrors(storage);
      this.name = name;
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
    List<CopyPolicy> copies = StreamCopies.fetch(storage, stream);
    List<Long> ends = copies.isEmpty() ? List.of() : Offsets.latest(storage, stream);
    copies.forEach(policy -> stages.add(copy(storage, stream, last, ends, policy)));
    return stages.iterator();
  }

  private static Stage copy(
      Storage storage,
      StreamDescriptor stream,
      JournalEntry last,
      List<Long> ends,
      CopyPolicy policy) {
    CopyReports.Report report = new CopyReports(storage, stream).fetch(policy.name());
    Stage stage = new Stage(CopyPolicy.PREFIX + policy.name(), storage, stream);
    stage.failure = Optional.ofNullable(report.failure());
    stage.location = report.location();
    stage.leftOut = report.leftOut();
    stage.behind =
        stream.logs().stream()
            .anyMatch(log -> report.offset(log.partition()) < last.compactedOffset(log.logId()));
    stage.lag =
        IntStream.range(0, ends.size())
            .mapToLong(p -> Math.max(0, ends.get(p) - report.offset(p)))
            .sum();
    try {
      stage.target = policy.target();
      stage.table = StreamCopies.tableOf(policy, stream).toString();
      stage.state = policy.get(CopyOptions.PAUSED) ? "paused" : null;
    } catch (LakestreamException e) {
      stage.failure = Optional.of(new Failure(String.valueOf(e.getMessage()), storage.now()));
    }
    if (stage.state == null) {
      String healthy = report.offsets().isEmpty() ? "waiting" : "running";
      stage.state = stage.failure.isPresent() ? "failing" : healthy;
    }
    return stage;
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
    Stage stage =
        new Stage(
            format.kind().name().toLowerCase(Locale.ROOT), storage, stream, Step.of(format.kind()));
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
