package dev.lakestream.internal.transaction;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The state of each transaction. A record moves only along these arrows, each a compare-and-set:
 *
 * <pre>
 * OPEN ─┬───────────────┬─► DECIDED ─► (removed)
 *       ├─► PLEDGED ─┬──┘
 *       └────────────┴────► ABORTED
 * </pre>
 *
 * An aborted record stays, so a missing record means a finished commit.
 *
 * <p>The record of a {@link LeasedWrite} is always pledged before it is decided. Until then nobody
 * relies on it, so it is removed when it is given up, and a slow task may open it again.
 */
final class StagingRecords {
  enum State {
    OPEN,
    /** Whether it commits is up to the decision that it names. */
    PLEDGED,
    DECIDED,
    ABORTED,
    /** Stands for a moment for an absence: to prove that it is not stale, or to open on top of. */
    FINISHED
  }

  /**
   * @param writer for a leased write, the key of the record that holds its lease and decides it
   */
  record Staging(
      State state, @Nullable String decision, @Nullable String writer, long changedMillis) {}

  private final Storage storage;
  private final Documents<Staging> records;

  StagingRecords(Storage storage) {
    this.storage = storage;
    this.records = new Documents<>(storage, Staging.class);
  }

  /** Each lineage's in the order in which they were written. */
  Map<PreparedCommit, Staging> list(StreamRef stream) {
    Map<PreparedCommit, Staging> all =
        new TreeMap<>(
            Comparator.<PreparedCommit>comparingLong(
                    commit -> StagingId.parse(commit.stagingId()).sequence())
                .thenComparing(PreparedCommit::stagingId));
    records
        .children(folder(stream))
        .forEach(
            stored -> all.put(new PreparedCommit(stream, stored.key().name()), stored.value()));
    return all;
  }

  void open(PreparedCommit commit) {
    create(commit, current -> current.state() == State.FINISHED ? in(State.OPEN) : current);
  }

  /**
   * Changes a record that may be missing. A write against its absence could land again after the
   * commit has ended, and bring the transaction back. So only the mark of an absence is put there.
   */
  private Staging create(PreparedCommit commit, UnaryOperator<Staging> change) {
    while (true) {
      Staging written = write(commit, change).value();
      if (written.state() != State.FINISHED) {
        return written;
      }
    }
  }

  /**
   * As {@link #list}, with a mark that is written first and proves that the answer is not stale.
   */
  Map<PreparedCommit, Staging> listProven(StreamRef stream) {
    return storage.retrying(
        () -> {
          PreparedCommit probe =
              new PreparedCommit(
                  stream, new StagingId(storage.ids().get(), 0, storage.newId()).toString());
          records.put(key(probe), in(State.FINISHED));
          Map<PreparedCommit, Staging> all = list(stream);
          remove(probe);
          if (all.remove(probe) == null) {
            throw LakestreamException.Kind.UNAVAILABLE.error(
                "Cannot list the transactions of stream %s: the metadata store keeps giving old answers. Try again.",
                stream.id());
          }
          return all;
        });
  }

  State pledge(PreparedCommit commit, String decision) {
    Staging pledged = new Staging(State.PLEDGED, decision, null, storage.now());
    State state = change(commit, current -> isUndecided(current) ? pledged : current);
    if (state == State.ABORTED) {
      throw DATA_LOSS.error(
          "Cannot commit transaction %s to stream %s: it was given up, either by the procedure abort_staging or because its job did not go on with its commit for an hour. None of this job's output is in any stream. Run it again.",
          commit.stagingId(), commit.stream().id());
    }
    return state;
  }

  /** The record, if it seems to be pledged to one of the {@link Decisions}. */
  Optional<Documents.Stored<Staging>> findPledge(PreparedCommit commit) {
    return storage
        .retrying(() -> records.find(key(commit)))
        .filter(found -> found.value().decision() != null);
  }

  void abortIfUnchanged(Documents.Stored<Staging> seen) {
    storage.retrying(() -> records.swap(seen.key(), in(State.ABORTED), seen.version()));
  }

  /**
   * Decides to commit, or confirms that the decision is still being carried out.
   *
   * @return false if the commit has been finished already
   */
  boolean decide(PreparedCommit commit) {
    State state =
        change(
            commit,
            current ->
                current.writer() == null
                        && (isUndecided(current) || current.state() == State.DECIDED)
                    ? in(State.DECIDED)
                    : current);
    failIfAborted(commit, state);
    return state == State.DECIDED;
  }

  /** Every task of a write may call this, so it writes only if the record seems to be missing. */
  void openLeased(PreparedCommit commit, String writer) {
    Staging open = new Staging(State.OPEN, null, writer, storage.now());
    storage.retrying(
        () ->
            records
                .find(key(commit))
                .or(() -> records.swap(key(commit), open, MetadataStore.ABSENT)));
  }

  /** Leaves the outcome to the writer's record, unless an operator has aborted the transaction. */
  void pledgeLeased(PreparedCommit commit, String writer) {
    Staging pledged = new Staging(State.PLEDGED, null, writer, storage.now());
    Staging written =
        create(commit, current -> current.state() == State.ABORTED ? current : pledged);
    if (written.state() == State.ABORTED) {
      throw DATA_LOSS.error(
          "Cannot commit transaction %s to stream %s: it was given up by an abort. No record of this write is in any stream. Run it again.",
          commit.stagingId(), commit.stream().id());
    }
  }

  /** As {@link #decide}, once the writer's record has decided. */
  boolean decideLeased(PreparedCommit commit) {
    return change(
            commit,
            current ->
                current.state() == State.PLEDGED || current.state() == State.DECIDED
                    ? new Staging(State.DECIDED, null, current.writer(), storage.now())
                    : current)
        == State.DECIDED;
  }

  /**
   * Gives up a write that has lost its lease. A pledged record stays as a tombstone, by which a
   * driver that missed its decision's reply tells this from a finished commit.
   */
  State lapse(PreparedCommit commit) {
    return change(
        commit,
        current ->
            switch (current.state()) {
              case OPEN -> in(State.FINISHED);
              case PLEDGED -> in(State.ABORTED);
              case DECIDED, ABORTED, FINISHED -> current;
            });
  }

  /** Whether a record that was pledged has since been decided. */
  boolean wasDecided(PreparedCommit commit) {
    State state = change(commit, UnaryOperator.identity());
    return state != State.PLEDGED && state != State.ABORTED;
  }

  /** Whether it can append nothing more. A write proves that no stale read hid its record. */
  boolean hasEnded(PreparedCommit commit) {
    State state = change(commit, UnaryOperator.identity());
    return state == State.FINISHED || state == State.ABORTED;
  }

  /** Removes the record of a write that its own driver has given up, and so needs no tombstone. */
  void discard(PreparedCommit commit) {
    if (records.find(key(commit)).isPresent()) {
      change(commit, current -> current.state() == State.DECIDED ? current : in(State.FINISHED));
    }
  }

  /** Gives up an open transaction, and leaves any other alone. */
  void abortOpen(PreparedCommit commit) {
    change(commit, current -> current.state() == State.OPEN ? in(State.ABORTED) : current);
  }

  /** Gives up a transaction that its decision has left out. */
  void abortOutvoted(PreparedCommit commit) {
    change(commit, current -> isUndecided(current) ? in(State.ABORTED) : current);
  }

  /** Gives up a transaction that can never commit, even if it is decided. False if it has ended. */
  boolean abortStuck(PreparedCommit commit) {
    return change(
            commit, current -> current.state() == State.FINISHED ? current : in(State.ABORTED))
        == State.ABORTED;
  }

  void remove(PreparedCommit commit) {
    storage.metadata().delete(key(commit));
  }

  private Documents.Stored<Staging> write(PreparedCommit commit, UnaryOperator<Staging> change) {
    return storage.retrying(
        () ->
            records.update(
                key(commit), current -> current.map(change).orElseGet(() -> in(State.FINISHED))));
  }

  private State change(PreparedCommit commit, UnaryOperator<Staging> change) {
    Documents.Stored<Staging> changed = write(commit, change);
    if (changed.value().state() == State.FINISHED) {
      storage.metadata().deleteIf(changed.key(), changed.version());
    }
    return changed.value().state();
  }

  private static boolean isUndecided(Staging staging) {
    return staging.state() == State.OPEN || staging.state() == State.PLEDGED;
  }

  private static void failIfAborted(PreparedCommit commit, State state) {
    if (state == State.ABORTED) {
      throw DATA_LOSS.error(
          "Cannot commit transaction %s to stream %s: it was given up, either by the procedure abort_staging or because a job was restored from earlier state of the same writer. Its records are not in the stream. Restore from state that is older than this transaction, or from the newest state of the job that replaced this one.",
          commit.stagingId(), commit.stream().id());
    }
  }

  private Staging in(State state) {
    return new Staging(state, null, null, storage.now());
  }

  static String folder(StreamRef stream) {
    return "/lakestream/staging/" + stream.incarnation();
  }

  private static Key key(PreparedCommit commit) {
    return Key.of(folder(commit.stream()) + "/" + commit.stagingId());
  }
}
