package dev.lakestream.internal.transaction;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.KnownStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The driver's side of a write whose tasks may fail, repeat or run twice at once. The driver holds
 * a lease while {@link LeasedWriter}s upload, picks one output of each task, and commits them all
 * by one decision. End it with {@link #commit} or {@link #abort}. For one thread.
 */
public final class LeasedWrite {
  static final Duration LEASE = Duration.ofMinutes(10);
  static final Duration RENEW_EVERY = Duration.ofMinutes(1);

  private static final Logger LOG = LoggerFactory.getLogger(LeasedWrite.class);

  private final Storage storage;
  private final Streams streams;
  private final StagingRecords stagingRecords;
  private final WriterRecords writers;
  private final WriteTicket ticket;
  private final UUID write;
  private final Set<StreamRef> touched;
  private @Nullable Future<?> renewal;
  private boolean commitBegan;

  private LeasedWrite(Storage storage, Streams streams, WriteTicket ticket) {
    this.storage = storage;
    this.streams = streams;
    this.stagingRecords = new StagingRecords(storage);
    this.writers = new WriterRecords(storage, streams);
    this.ticket = ticket;
    this.write = ticket.write();
    this.touched = new HashSet<>(ticket.opened());
  }

  static LeasedWrite begin(
      Storage storage,
      Streams streams,
      @Nullable String writer,
      List<StreamRef> known,
      Duration renewEvery) {
    UUID write = storage.ids().get();
    String key =
        writer == null ? WriterRecords.keyOfSingle(write) : WriterRecords.keyOfNamed(writer);
    LeasedWrite begun = new LeasedWrite(storage, streams, new WriteTicket(write, key, known));
    begun.takeLease(renewEvery.toMillis());
    return begun;
  }

  private void takeLease(long renewMillis) {
    // The lease comes first: a staging record whose write has none is given up.
    writers.change(
        ticket.writer(),
        state -> state.withoutLeasesEndedBy(storage.now()).withLease(write, leaseEnd()));
    for (StreamRef stream : ticket.opened()) {
      stagingRecords.openLeased(ticket.transactionIn(stream), ticket.writer());
    }
    renewal =
        storage
            .executor()
            .scheduleWithFixedDelay(this::renew, renewMillis, renewMillis, TimeUnit.MILLISECONDS);
  }

  public WriteTicket ticket() {
    return ticket;
  }

  /**
   * Makes the outputs visible, after those of the writer's earlier epochs, and returns only when
   * all are. If it fails, call {@link #abort}.
   *
   * @param epoch 0 or more
   * @param outputs in the order of their tasks
   * @return false if this or a later epoch was committed by another write; this one is given up
   * @throws LakestreamException of kind {@code DATA_LOSS} if the write had been given up
   */
  public boolean commit(long epoch, List<StagedOutput> outputs) {
    return commit(epoch, outputs, null);
  }

  /** With a link, it is a {@link WriteChain}'s write, and commits even if it has no records. */
  boolean commit(long epoch, List<StagedOutput> outputs, Receipts.@Nullable Link link) {
    if (commitBegan) {
      // It would store new floors, above sections that the first call may have appended.
      throw new IllegalStateException("Write " + write + " cannot be committed twice");
    }
    commitBegan = true;
    List<PreparedCommit> commits = prepare(outputs, link);
    WriterState state = decide(epoch);
    stopRenewing();
    if (state.isFinishing(write)) {
      finish();
    } else if (!wasDecided(commits)) {
      if (state.epoch() < epoch) {
        throw DATA_LOSS.error(
            "Cannot commit write %s to %s: it was given up, because its driver did not renew its lease for %d minutes. None of its records is in any stream. Run it again.",
            write, streamNames(), LEASE.toMinutes());
      }
      abort(List::of);
      return false;
    }
    return true;
  }

  /** Each is asked, since the tombstones of a stream that was dropped are deleted. */
  private boolean wasDecided(List<PreparedCommit> commits) {
    return !commits.isEmpty() && commits.stream().allMatch(stagingRecords::wasDecided);
  }

  /**
   * Gives the write up, unless it has been decided: then it is left for anyone to finish.
   *
   * @param perhapsTouched other streams that tasks may have written to
   */
  public void abort(Supplier<List<StreamRef>> perhapsTouched) {
    stopRenewing();
    // This also defeats a decision that is still on its way to the store.
    if (!writers.change(ticket.writer(), state -> state.withoutLease(write)).isFinishing(write)) {
      touched.addAll(perhapsTouched.get());
      storage.inParallel(
          touched,
          stream -> {
            stagingRecords.discard(ticket.transactionIn(stream));
            return stream;
          });
    }
  }

  /** Stores all that a finisher needs, in a number of round trips that no count of tasks raises. */
  private List<PreparedCommit> prepare(List<StagedOutput> outputs, Receipts.@Nullable Link link) {
    Map<StreamRef, Map<Integer, List<WalSection>>> merged = new LinkedHashMap<>();
    for (StagedOutput output : outputs) {
      touched.add(output.stream());
      if (link != null) {
        merged.putIfAbsent(output.stream(), new TreeMap<>());
      }
      output
          .sections()
          .forEach(
              (partition, sections) ->
                  merged
                      .computeIfAbsent(output.stream(), stream -> new TreeMap<>())
                      .computeIfAbsent(partition, first -> new ArrayList<>())
                      .addAll(sections));
    }
    List<StreamDescriptor> loaded =
        storage.inParallel(
            merged.entrySet(), stream -> load(stream.getKey(), stream.getValue().keySet()));
    Map<LogRef, List<WalSection>> byLog = new LinkedHashMap<>();
    for (StreamDescriptor stream : loaded) {
      merged
          .getOrDefault(stream.ref(), Map.of())
          .forEach((partition, sections) -> byLog.put(stream.log(partition), sections));
    }
    Map<LogRef, StagingManifest.LogAppends> appends = new HashMap<>();
    storage.inParallel(byLog.entrySet(), this::withFloor).forEach(appends::putAll);
    List<PreparedCommit> commits = storage.inParallel(loaded, stream -> pledge(stream, appends));
    writers.storeManifest(ticket, commits, link);
    for (StreamRef stream : touched) {
      if (!merged.containsKey(stream)) {
        stagingRecords.discard(ticket.transactionIn(stream));
      }
    }
    return commits;
  }

  private StreamDescriptor load(StreamRef stream, Set<Integer> partitions) {
    return new KnownStreams(storage)
        .withPartition(
            storage.retrying(() -> streams.load(stream)), partitions.stream().reduce(0, Math::max));
  }

  private Map<LogRef, StagingManifest.LogAppends> withFloor(
      Map.Entry<LogRef, List<WalSection>> log) {
    long floor = storage.retrying(new LogIndex(storage, log.getKey())::fetchEndOffset);
    return Map.of(
        log.getKey(),
        new StagingManifest.LogAppends(log.getKey().partition(), floor, log.getValue()));
  }

  private PreparedCommit pledge(
      StreamDescriptor stream, Map<LogRef, StagingManifest.LogAppends> appends) {
    PreparedCommit commit = ticket.transactionIn(stream.ref());
    StagingManifest manifest =
        new StagingManifest(
            stream.logs().stream().filter(appends::containsKey).map(appends::get).toList());
    storage.retrying(
        () -> {
          Manifests.write(storage, StagingId.manifestKey(commit), manifest);
          return commit;
        });
    stagingRecords.pledgeLeased(commit, ticket.writer());
    return commit;
  }

  /** Returns a state in which no other write's decision is unfinished. */
  private WriterState decide(long epoch) {
    while (true) {
      WriterState state;
      try {
        state = writers.change(ticket.writer(), old -> old.deciding(write, epoch, storage.now()));
      } catch (LakestreamException e) {
        throw explained(
            e,
            "may or may not be committed. If it is, the materialization job will make all of it visible; look before you run it again, unless it has an epoch that commits only once");
      }
      WriterState.Decision unfinished = state.unfinished();
      if (unfinished == null || state.isFinishing(write)) {
        return state;
      }
      writers.finish(ticket.writer(), unfinished.write());
    }
  }

  private void finish() {
    try {
      writers.finish(ticket.writer(), write);
    } catch (LakestreamException e) {
      throw explained(
          e,
          "is committed, but not all of it is visible yet. The materialization job will finish the commit; do not run it again, unless it has an epoch that commits only once");
    }
  }

  private LakestreamException explained(LakestreamException failure, String outcome) {
    return failure
        .kind()
        .error(failure, "The write to %s %s. %s", streamNames(), outcome, failure.getMessage());
  }

  private List<String> streamNames() {
    return touched.stream().map(stream -> stream.id().toString()).sorted().toList();
  }

  private void renew() {
    try {
      writers.change(
          ticket.writer(),
          state -> state.leases().containsKey(write) ? state.withLease(write, leaseEnd()) : state);
    } catch (LakestreamException e) {
      LOG.warn("Could not renew the lease of write {}; will try again", write, e);
    }
  }

  private long leaseEnd() {
    return storage.now() + LEASE.toMillis();
  }

  private void stopRenewing() {
    if (renewal != null) {
      renewal.cancel(false);
    }
  }
}
