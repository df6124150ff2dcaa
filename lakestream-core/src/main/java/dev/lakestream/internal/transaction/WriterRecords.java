package dev.lakestream.internal.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import java.net.URLEncoder;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each {@link WriterState}, and carries out what it has decided. Anyone may. */
final class WriterRecords {
  private static final String NAMED = "/lakestream/writers";
  // No later write asks about these, so each goes when it is idle.
  private static final String SINGLE = "/lakestream/writes";

  private final Storage storage;
  private final Streams streams;
  private final StagingRecords stagingRecords;
  private final Documents<WriterState> records;

  private record WriteManifest(String writer, List<PreparedCommit> commits) {}

  /** The manifest of a {@link WriteChain}'s write, which also reads as any other's. */
  private record ChainManifest(String writer, List<PreparedCommit> commits, Receipts.Link link) {}

  WriterRecords(Storage storage, Streams streams) {
    this.storage = storage;
    this.streams = streams;
    this.stagingRecords = new StagingRecords(storage);
    this.records = new Documents<>(storage, WriterState.class);
  }

  static String keyOfNamed(String name) {
    UserNames.check(name, Limit.OTHER_NAME, "writer name");
    return NAMED + "/" + URLEncoder.encode(name, UTF_8);
  }

  static String keyOfSingle(UUID write) {
    return SINGLE + "/" + write;
  }

  /** The result may be stale. */
  WriterState fetch(String writer) {
    return storage
        .retrying(() -> records.find(Key.of(writer)))
        .map(Documents.Stored::value)
        .orElse(WriterState.NEW);
  }

  /** The result is never stale, even if nothing changes. */
  WriterState change(String writer, UnaryOperator<WriterState> change) {
    Documents.Stored<WriterState> changed =
        storage.retrying(
            () -> records.update(Key.of(writer), old -> change.apply(old.orElse(WriterState.NEW))));
    if (changed.value().isIdle() && writer.startsWith(SINGLE + "/")) {
      storage.metadata().deleteIf(changed.key(), changed.version());
    }
    return changed.value();
  }

  /** Stores the transactions that the write consists of. This comes before its decision. */
  void storeManifest(
      WriteTicket ticket, List<PreparedCommit> commits, Receipts.@Nullable Link link) {
    Record manifest =
        link == null
            ? new WriteManifest(ticket.writer(), commits)
            : new ChainManifest(ticket.writer(), commits, link);
    storage.retrying(
        () -> {
          Manifests.write(storage, manifestKey(ticket.write()), manifest);
          return ticket;
        });
  }

  /** Makes a decided write visible in all its streams, which lets the next one be decided. */
  void finish(String writer, UUID write) {
    if (publish(writer, write)) {
      change(writer, state -> state.finished(write));
    } else if (change(writer, UnaryOperator.identity()).isFinishing(write)) {
      // Otherwise another has finished it, and the cleaner has followed.
      throw LakestreamException.Kind.CORRUPT.error(
          "Cannot finish write %s: its manifest %s does not exist. Restore it from a backup.",
          write, storage.objects().uri(manifestKey(write)));
    }
  }

  Set<UUID> fetchUnfinished() {
    long now = storage.now();
    Set<UUID> writes = new HashSet<>();
    for (String folder : List.of(NAMED, SINGLE)) {
      for (Documents.Stored<WriterState> stored : records.children(folder)) {
        writes.addAll(stored.value().withoutLeasesEndedBy(now).leases().keySet());
        Stream.ofNullable(stored.value().unfinished()).forEach(found -> writes.add(found.write()));
      }
    }
    return writes;
  }

  /** A write that has neither lease nor decision never gets one again. */
  boolean hasEnded(UUID write) {
    return findManifest(write)
        .map(found -> change(found.writer(), state -> state.withoutLeasesEndedBy(storage.now())))
        .map(state -> !state.isFinishing(write) && !state.leases().containsKey(write))
        .orElse(true);
  }

  /** Fails if the write's manifest cannot be read. */
  void checkManifest(UUID write) {
    Manifests.read(storage, manifestKey(write), WriteManifest.class);
  }

  private Optional<WriteManifest> findManifest(UUID write) {
    return findManifest(write, WriteManifest.class);
  }

  private <T extends Record> Optional<T> findManifest(UUID write, Class<T> form) {
    return storage.retrying(() -> Manifests.find(storage, manifestKey(write), form));
  }

  /** Finishes or gives up the write that a transaction belongs to, if its driver has stopped. */
  void settle(PreparedCommit commit, String writer) {
    UUID write = StagingId.parse(commit.stagingId()).lineage();
    long now = storage.now();
    // A read is enough to leave a write alone, and does not get in its driver's way.
    if (records.find(Key.of(writer)).filter(s -> isAttended(s.value(), write, now)).isPresent()) {
      return;
    }
    WriterState state = change(writer, current -> current.withoutLeasesEndedBy(now));
    if (isAttended(state, write, now)) {
      return;
    }
    if (state.isFinishing(write)) {
      finish(writer, write);
    } else if (stagingRecords.lapse(commit) == StagingRecords.State.DECIDED) {
      publish(List.of(commit), null);
    }
  }

  /** For drivers that stopped before their first staging record, or after their last had gone. */
  void removeAbandonedSingles() {
    long now = storage.now();
    for (Documents.Stored<WriterState> stored : records.children(SINGLE)) {
      UUID write = UUID.fromString(stored.key().name());
      if (isAttended(stored.value(), write, now)) {
        continue;
      }
      String writer = stored.key().path();
      if (stored.value().isFinishing(write)) {
        finish(writer, write);
      } else {
        change(writer, state -> state.withoutLeasesEndedBy(now));
      }
    }
  }

  /** For queries that stopped for good after their last staging record had gone. */
  void finishAbandonedEpochs() {
    for (Documents.Stored<WriterState> stored : records.children(NAMED)) {
      WriterState.Decision decision = stored.value().unfinished();
      if (decision != null && !isAttended(stored.value(), decision.write(), storage.now())) {
        finish(stored.key().path(), decision.write());
      }
    }
  }

  private static boolean isAttended(WriterState state, UUID write, long now) {
    WriterState.Decision decision = state.unfinished();
    return (decision != null && decision.write().equals(write))
        ? now - decision.decidedMillis() < Transactions.ABANDONED_AFTER_MILLIS
        : state.leases().getOrDefault(write, now) > now;
  }

  /** False if the write has no manifest. */
  private boolean publish(String writer, UUID write) {
    if (WriteChain.isChain(writer)) {
      Optional<ChainManifest> manifest = findManifest(write, ChainManifest.class);
      manifest.ifPresent(found -> publish(found.commits(), found.link()));
      return manifest.isPresent();
    }
    Optional<WriteManifest> manifest = findManifest(write);
    manifest.ifPresent(found -> publish(found.commits(), null));
    return manifest.isPresent();
  }

  private void publish(List<PreparedCommit> commits, Receipts.@Nullable Link link) {
    CommitFinisher.runAll(
        storage,
        storage.inParallel(commits, commit -> finisherOf(commit, link)).stream()
            .flatMap(Optional::stream)
            .toList());
  }

  private Optional<CommitFinisher> finisherOf(PreparedCommit commit, Receipts.@Nullable Link link) {
    Optional<StreamDescriptor> stream = storage.retrying(() -> streams.find(commit.stream()));
    if (stream.isEmpty()) {
      // A dropped stream must not hold up the others. The driver asks for this mark in each.
      stagingRecords.decideLeased(commit);
    }
    return stream.map(
        found -> {
          CommitFinisher finisher =
              new CommitFinisher(storage, found, commit, stagingRecords::decideLeased);
          return link == null
              ? finisher
              : finisher.beforeRemoval(() -> new Receipts(storage).store(found, commit, link));
        });
  }

  private static String manifestKey(UUID write) {
    return WriteRemains.WRITE_MANIFESTS + "/" + write;
  }
}
