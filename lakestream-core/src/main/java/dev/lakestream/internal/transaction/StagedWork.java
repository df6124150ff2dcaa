package dev.lakestream.internal.transaction;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A stream's unfinished transactions, as an operator sees them and gives them up. */
public final class StagedWork {
  /** How far a transaction has come. */
  public enum Phase {
    /** Its writer has not ended it, so no engine's state names it yet. */
    OPEN,
    /** All is uploaded. A checkpoint or savepoint may name it, and will then want to commit it. */
    PREPARED,
    /** Offered to a decision that covers a whole job or epoch. */
    PLEDGED,
    DECIDED,
    ABORTED
  }

  /**
   * One transaction.
   *
   * @param writer the same for a writer and those that are restored from its state
   * @param changedMillis when it was opened, or when it was last pledged, decided or aborted
   * @param leaseHeld whether it is a leased write whose driver is known to be running
   * @param records null until it is prepared, and once it is aborted
   * @param bytes null once it is aborted
   */
  public record Transaction(
      String id,
      Phase phase,
      UUID writer,
      long changedMillis,
      boolean leaseHeld,
      @Nullable Long records,
      @Nullable Long bytes) {}

  private final Storage storage;
  private final StreamRef stream;
  private final StagingRecords stagingRecords;

  public StagedWork(Storage storage, StreamRef stream) {
    this.storage = storage;
    this.stream = stream;
    this.stagingRecords = new StagingRecords(storage);
  }

  public List<Transaction> list() {
    List<Map.Entry<PreparedCommit, StagingRecords.Staging>> unfinished =
        storage.retrying(() -> stagingRecords.list(stream)).entrySet().stream()
            .filter(entry -> entry.getValue().state() != StagingRecords.State.FINISHED)
            .toList();
    return storage.inParallel(
        unfinished,
        entry -> storage.retrying(() -> describe(entry.getKey().stagingId(), entry.getValue())));
  }

  /**
   * Gives up those of the transactions that are open, prepared, or pledged to a Flink job's
   * decision that has not chosen them.
   *
   * @return those that are aborted now. The commit of any other began first.
   */
  public List<Transaction> abort(List<Transaction> transactions) {
    for (Transaction transaction : transactions) {
      if (transaction.phase() == Phase.PLEDGED) {
        new Decisions(storage).withdraw(commitOf(transaction));
      } else {
        stagingRecords.abortOpen(commitOf(transaction));
      }
    }
    return storage.retrying(
        () -> {
          Map<PreparedCommit, StagingRecords.Staging> now = stagingRecords.list(stream);
          return transactions.stream()
              .filter(transaction -> isAborted(transaction, now.get(commitOf(transaction))))
              .toList();
        });
  }

  /**
   * Gives up a transaction whose manifest is lost, even a decided one: nobody can ever finish it.
   *
   * @return the phase that it was in; empty if it is not such a one, and stays as it is
   */
  public Optional<Phase> abortIfBroken(String id) {
    PreparedCommit commit = new PreparedCommit(stream, id);
    StagingRecords.Staging staging =
        storage.retrying(() -> stagingRecords.list(stream)).entrySet().stream()
            .filter(entry -> entry.getKey().equals(commit))
            .map(Map.Entry::getValue)
            .findAny()
            .orElse(null);
    if (staging == null) {
      return Optional.empty();
    }
    try {
      storage.retrying(
          () -> Manifests.read(storage, StagingId.manifestKey(commit), StagingManifest.class));
      return Optional.empty();
    } catch (LakestreamException e) {
      if (e.kind() != CORRUPT && e.kind() != NOT_FOUND) {
        throw e;
      }
      Phase phase =
          switch (staging.state()) {
            // An open one has no manifest yet.
            case OPEN -> e.kind() == CORRUPT ? Phase.PREPARED : null;
            case PLEDGED -> Phase.PLEDGED;
            case DECIDED -> Phase.DECIDED;
            case ABORTED, FINISHED -> null;
          };
      return phase != null && stagingRecords.abortStuck(commit)
          ? Optional.of(phase)
          : Optional.empty();
    }
  }

  private boolean isAborted(Transaction transaction, StagingRecords.@Nullable Staging staging) {
    if (staging != null && staging.state() == StagingRecords.State.OPEN) {
      // Only a stale read can show this.
      throw LakestreamException.Kind.UNAVAILABLE.error(
          "Cannot tell whether transaction %s of stream %s was aborted. Try again.",
          transaction.id(), stream.id());
    }
    return staging != null && staging.state() == StagingRecords.State.ABORTED;
  }

  private PreparedCommit commitOf(Transaction transaction) {
    return new PreparedCommit(stream, transaction.id());
  }

  private Transaction describe(String id, StagingRecords.Staging staging) {
    UUID writer = StagingId.parse(id).lineage();
    if (staging.state() == StagingRecords.State.ABORTED) {
      // These pile up, so they must cost no request.
      return new Transaction(id, Phase.ABORTED, writer, staging.changedMillis(), false, null, null);
    }
    String manifestKey = StagingId.manifestKey(new PreparedCommit(stream, id));
    List<ObjectStore.Listed> objects =
        storage.objects().list(manifestKey.substring(0, manifestKey.lastIndexOf('/')));
    boolean prepared = objects.stream().anyMatch(object -> object.key().equals(manifestKey));
    Phase phase =
        switch (staging.state()) {
          // A leased write is in no engine's state: it commits from its own driver, or not at all.
          case OPEN -> prepared && staging.writer() == null ? Phase.PREPARED : Phase.OPEN;
          case PLEDGED -> Phase.PLEDGED;
          case DECIDED, FINISHED -> Phase.DECIDED;
          case ABORTED -> Phase.ABORTED;
        };
    return new Transaction(
        id,
        phase,
        writer,
        staging.changedMillis(),
        holdsLease(writer, staging.writer()),
        prepared ? countRecords(manifestKey) : null,
        objects.stream().mapToLong(ObjectStore.Listed::size).sum());
  }

  private boolean holdsLease(UUID write, @Nullable String writerRecord) {
    return writerRecord != null
        && new Documents<>(storage, WriterState.class)
            .find(Key.of(writerRecord))
            .filter(stored -> stored.value().leases().getOrDefault(write, 0L) > storage.now())
            .isPresent();
  }

  /** Null if the transaction has ended, and been cleaned away, since it was listed. */
  private @Nullable Long countRecords(String manifestKey) {
    return Manifests.find(storage, manifestKey, StagingManifest.class)
        .map(
            manifest ->
                manifest.logs().stream()
                    .flatMap(log -> log.sections().stream())
                    .mapToLong(WalSection::recordCount)
                    .sum())
        .orElse(null);
  }
}
