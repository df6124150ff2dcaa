package dev.lakestream.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import java.util.Comparator;
import java.util.Map;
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
 */
final class StagingRecords {
  enum State {
    OPEN,
    /** Whether it commits is up to the decision that it names. */
    PLEDGED,
    DECIDED,
    ABORTED,
    /** Put for a moment in place of a removed record, to prove that no stale read hid it. */
    FINISHED
  }

  record Staging(State state, @Nullable String decision, long changedMillis) {}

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
    storage.retrying(
        () -> records.update(key(commit), current -> current.orElseGet(() -> in(State.OPEN))));
  }

  void pledge(PreparedCommit commit, String decision) {
    Staging pledged = new Staging(State.PLEDGED, decision, storage.now());
    failIfAborted(
        commit, change(commit, current -> current.state() == State.OPEN ? pledged : current));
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
                isUndecided(current) || current.state() == State.DECIDED
                    ? in(State.DECIDED)
                    : current);
    failIfAborted(commit, state);
    return state == State.DECIDED;
  }

  /** Gives up an open transaction, and leaves any other alone. */
  void abortOpen(PreparedCommit commit) {
    change(commit, current -> current.state() == State.OPEN ? in(State.ABORTED) : current);
  }

  /** Gives up a transaction that its decision has left out. */
  void abortOutvoted(PreparedCommit commit) {
    change(commit, current -> isUndecided(current) ? in(State.ABORTED) : current);
  }

  void remove(PreparedCommit commit) {
    storage.metadata().delete(key(commit));
  }

  private State change(PreparedCommit commit, UnaryOperator<Staging> change) {
    Documents.Stored<Staging> changed =
        storage.retrying(
            () ->
                records.update(
                    key(commit),
                    current -> current.map(change).orElseGet(() -> in(State.FINISHED))));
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
          "Cannot commit transaction %s to stream %s: it was given up, as happens when a job is restored from earlier state of the same writer. Its records are not in the stream. Restore from that earlier state, or from the newest state of the job that replaced this one.",
          commit.stagingId(), commit.stream().id());
    }
  }

  private Staging in(State state) {
    return new Staging(state, null, storage.now());
  }

  private static String folder(StreamRef stream) {
    return "/lakestream/staging/" + stream.incarnation();
  }

  private static Key key(PreparedCommit commit) {
    return Key.of(folder(commit.stream()) + "/" + commit.stagingId());
  }
}
