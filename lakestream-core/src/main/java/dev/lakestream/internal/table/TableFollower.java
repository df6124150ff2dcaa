package dev.lakestream.internal.table;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.journal.JournalFollower;
import dev.lakestream.internal.journal.LiveFiles;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies a stream's journal to its tables of one format. */
public final class TableFollower implements JournalFollower {
  private static final Logger LOG = LoggerFactory.getLogger(TableFollower.class);

  private final Storage storage;
  private final TableFormat format;

  public TableFollower(Storage storage, TableFormat format) {
    this.storage = storage;
    this.format = format;
  }

  @Override
  public void follow(StreamDescriptor stream, Journal journal, JournalEntry last) {
    if (format.isEnabled(stream)) {
      for (TableRole role : TableRole.values()) {
        // Whether or not a failed commit landed, the table's position tells on the next attempt.
        storage.retrying(() -> advance(stream, role, journal, last));
      }
    }
  }

  void rebuild(StreamDescriptor stream) {
    for (TableRole role : TableRole.values()) {
      storage.retrying(() -> fill(stream, role));
    }
  }

  /** Returns the table's position. */
  private long advance(
      StreamDescriptor stream, TableRole role, Journal journal, JournalEntry last) {
    LakeTable table = format.openOrCreate(stream, role);
    long from = table.position();
    if (from >= role.lastChange(last)) {
      return from;
    }
    if (from == 0 && last.lastRemovalPosition() > 0) {
      return fill(stream, role);
    }
    table
        .foreignCommit()
        .ifPresent(
            commit ->
                LOG.warn(
                    "The {} table {} of stream {} has a commit that is not the stream's: {}. It gets new files, but no merges, and may keep rows past its retention, until the procedure rebuild_table is called.",
                    format.kind(),
                    role.tableName(stream.id()),
                    stream.id(),
                    commit));
    try {
      List<Journal.Step> steps =
          journal.fetchBackFrom(last, entry -> role.lastChange(entry) > from);
      commits(role, steps, table.foreignCommit().isPresent()).forEach(table::apply);
    } catch (LakestreamException e) {
      if (e.kind() != LakestreamException.Kind.NOT_FOUND) {
        throw e;
      }
      // The entries or files of so long ago have been cleaned away.
      return fill(stream, role);
    }
    return table.position();
  }

  private long fill(StreamDescriptor stream, TableRole role) {
    return storage.lookingAgain(
        () -> {
          LakeTable table = format.openOrCreate(stream, role);
          LiveFiles live = LiveFiles.fetch(storage, stream);
          List<ParquetObject> files = role.files(live.inTables());
          table.apply(
              new FileChange(FileChange.Kind.REPLACE_ALL, live.position(), files, List.of()));
          return table.position();
        });
  }

  /** One for each run of steps that are of the same kind and do not build on each other. */
  private static List<FileChange> commits(
      TableRole role, List<Journal.Step> steps, boolean foreign) {
    List<FileChange> commits = new ArrayList<>();
    List<ParquetObject> appended = new ArrayList<>();
    long appendedTo = 0;
    for (Journal.Step step : steps) {
      Change change = step.change();
      List<ParquetObject> added = role.files(change.added());
      List<ParquetObject> removed = role.files(change.removed());
      if (!change.isOfTables() || (added.isEmpty() && removed.isEmpty())) {
        continue;
      }
      if (change.kind() == Change.Kind.COMPACT) {
        appended.addAll(added);
        appendedTo = step.position();
      } else if (change.kind() == Change.Kind.MERGE && foreign) {
        // The outsider may have rewritten the same rows, which would then be there twice.
        appendedTo = step.position();
      } else {
        if (appendedTo > 0) {
          commits.add(
              new FileChange(FileChange.Kind.APPEND, appendedTo, List.copyOf(appended), List.of()));
          appended.clear();
          appendedTo = 0;
        }
        FileChange.Kind kind =
            change.kind() == Change.Kind.MERGE ? FileChange.Kind.REWRITE : FileChange.Kind.DELETE;
        commits.add(new FileChange(kind, step.position(), added, removed));
      }
    }
    if (appendedTo > 0) {
      commits.add(new FileChange(FileChange.Kind.APPEND, appendedTo, appended, List.of()));
    }
    return commits;
  }
}
