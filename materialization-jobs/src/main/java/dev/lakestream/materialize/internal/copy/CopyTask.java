package dev.lakestream.materialize.internal.copy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamCopies;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.CopyReports;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.materialize.spi.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one copy up to date, a commit at a time. All that it knows only spares it requests: each
 * turn with work starts from the target's bookmark. For one thread at a time.
 *
 * <p>An owned stream's copy goes only as far as compaction has, and so reads the Parquet that
 * compaction made of its one read of the WAL.
 */
public final class CopyTask {
  private static final Logger LOG = LoggerFactory.getLogger(CopyTask.class);
  private static final Duration ATTACHED_INTERVAL = Duration.ofSeconds(30);
  private static final long QUIET_MILLIS = Duration.ofMinutes(15).toMillis();
  private static final int COMMITS_PER_MAINTENANCE = 8;

  private final Targets targets;
  private final Storage storage;
  private final StreamRef ref;
  private final String name;
  private final boolean once;
  private final UnaryOperator<String> hideSecrets;

  private @Nullable Setting setting;
  private @Nullable Bookmark bookmark;
  private @Nullable List<Long> lastEnds;
  private Retries retries;
  private boolean catchingUp;
  private long openedMillis;
  private long committedMillis;
  private int untidyCommits;

  private final AtomicLong records = new AtomicLong();
  private final AtomicLong leftOut = new AtomicLong();
  private volatile long lag;
  private volatile @Nullable LakestreamException failure;

  /** What a turn ends in. */
  public sealed interface Next {}

  /** It has more to do, after that time. */
  public record Again(Duration delay) implements Next {}

  /** It has done what it can for now. */
  public record Rest() implements Next {}

  /** The copy, or its stream, has been dropped. */
  public record Gone() implements Next {}

  private record Setting(StreamDescriptor stream, CopyPolicy policy) {}

  /** With {@code once}, it copies what there is at its first turn, and tidies the table. */
  public CopyTask(
      Targets targets,
      StreamRef stream,
      String name,
      boolean once,
      UnaryOperator<String> hideSecrets) {
    this.targets = targets;
    this.storage = targets.warehouse().storage();
    this.ref = stream;
    this.name = name;
    this.once = once;
    this.hideSecrets = hideSecrets;
    this.retries = new Retries(null, once);
    this.openedMillis = storage.now();
  }

  /** How many it has delivered. */
  public long records() {
    return records.get();
  }

  /** How many it has rejected or skipped. */
  public long leftOut() {
    return leftOut.get();
  }

  /** The offsets that it could copy now, as of its last turn. */
  public long lag() {
    return lag;
  }

  /** Why its last try failed, if it did. */
  public Optional<LakestreamException> failure() {
    return Optional.ofNullable(failure);
  }

  public Next turn() {
    try {
      Setting now = fetchSetting().orElse(null);
      if (now == null) {
        failure = null;
        return new Gone();
      } else if (!now.equals(setting)) {
        setting = now;
        bookmark = null;
        retries = new Retries(now.policy(), once);
      } else if (retries.areUsedUp()) {
        return new Rest();
      }
      Duration delay = retries.delay(storage.now());
      return delay.isZero() ? work(now.stream(), now.policy()) : new Again(delay);
    } catch (IOException | RuntimeException | LinkageError e) {
      return onFailure(e);
    }
  }

  private Optional<Setting> fetchSetting() {
    StreamDescriptor stream =
        storage.retrying(() -> targets.warehouse().streams().find(ref)).orElse(null);
    if (stream == null) {
      return Optional.empty();
    }
    Optional<CopyPolicy> policy =
        targets.copiesOf(stream).stream().filter(found -> found.name().equals(name)).findFirst();
    if (policy.isEmpty() && !stream.isAttached()) {
      new CopyReports(storage, stream).delete(name);
    }
    return policy.map(found -> new Setting(stream, found));
  }

  private Next work(StreamDescriptor stream, CopyPolicy policy) throws IOException {
    if (policy.get(CopyOptions.PAUSED)) {
      failure = null;
      return new Rest();
    }
    targets.check(policy);
    List<Long> ends = once && lastEnds != null ? lastEnds : fetchEnds(stream);
    lastEnds = ends;
    boolean quiet = storage.now() - openedMillis >= QUIET_MILLIS;
    if (bookmark != null
        && !once
        && (measure(bookmark, ends) == 0 ? !quiet : isEarly(stream, policy))) {
      return new Rest();
    }
    try (Target target = targets.open(policy, StreamCopies.tableOf(policy, stream))) {
      CopyTable table = new CopyTable(targets, stream, policy, target);
      boolean hadWork = measure(table.bookmark(), ends) > 0;
      if (hadWork) {
        commit(table, ends);
      }
      Bookmark reached = table.bookmark();
      catchingUp = measure(reached, ends) > 0;
      if (!stream.isAttached()) {
        new CopyReports(storage, stream)
            .put(
                name,
                new CopyReports.Report(
                    reached.offsets(), reached.leftOut(), target.location().orElse(null), null));
      }
      boolean settles = once ? !catchingUp : quiet && !hadWork;
      if (settles || quiet || untidyCommits >= COMMITS_PER_MAINTENANCE) {
        target.maintain(settles);
        untidyCommits = 0;
      }
      bookmark = reached;
    }
    openedMillis = storage.now();
    retries = new Retries(policy, once);
    failure = null;
    return catchingUp ? new Again(Duration.ZERO) : new Rest();
  }

  private void commit(CopyTable table, List<Long> ends) throws IOException {
    long leftOutBefore = table.bookmark().leftOut();
    records.addAndGet(table.advance(ends));
    leftOut.addAndGet(table.bookmark().leftOut() - leftOutBefore);
    committedMillis = storage.now();
    untidyCommits++;
  }

  private boolean isEarly(StreamDescriptor stream, CopyPolicy policy) {
    Duration interval =
        policy
            .get(CopyOptions.COMMIT_INTERVAL)
            .orElse(stream.isAttached() ? ATTACHED_INTERVAL : Duration.ZERO);
    return !catchingUp && storage.now() - committedMillis < interval.toMillis();
  }

  private List<Long> fetchEnds(StreamDescriptor stream) {
    if (stream.isAttached()) {
      return Offsets.latest(storage, stream);
    }
    Journal journal = new Journal(storage, ref);
    JournalEntry last = storage.retrying(journal::fetchLast);
    List<Long> ends = stream.logIds().stream().map(last::compactedOffset).toList();
    if (!ends.equals(lastEnds)) {
      // Until the index has followed the journal, it still points at the WAL.
      new IndexFollower(storage).follow(stream, journal, last);
    }
    return ends;
  }

  private long measure(Bookmark place, List<Long> ends) {
    lag =
        IntStream.range(0, ends.size())
            .mapToLong(partition -> Math.max(0, ends.get(partition) - place.offset(partition)))
            .sum();
    return lag;
  }

  private Next onFailure(Throwable cause) {
    bookmark = null;
    if (Thread.currentThread().isInterrupted()) {
      return new Rest();
    }
    boolean explains =
        cause instanceof LakestreamException
            || cause instanceof IOException
            || cause instanceof Transfer.OutdatedException;
    String message =
        hideSecrets.apply(
            explains && cause.getMessage() != null ? cause.getMessage() : cause.toString());
    LakestreamException.Kind kind =
        cause instanceof LakestreamException known
            ? known.kind()
            : LakestreamException.Kind.UNAVAILABLE;
    // Without its cause, whose own messages may quote secrets.
    LakestreamException shown =
        kind.error("Copy %s of stream %s failed. %s", name, ref.id(), message);
    shown.setStackTrace(cause.getStackTrace());
    LOG.warn("{}", shown.getMessage(), shown);
    failure = shown;
    report(message);
    retries.onFailure(storage.now());
    return retries.areUsedUp() ? new Rest() : new Again(retries.delay(storage.now()));
  }

  private void report(String message) {
    try {
      if (setting != null && !setting.stream().isAttached()) {
        new CopyReports(storage, setting.stream()).putFailure(name, message);
      }
    } catch (LakestreamException e) {
      LOG.debug("Cannot store the last error of copy {} of stream {}", name, ref.id(), e);
    }
  }
}
