package dev.lakestream.internal.transaction;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.StoredJson;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stream's transactions one by one, with all that their commits need. It writes nothing.
 */
public final class StagingAudit {
  /** What a transaction waits for. */
  public enum Wait {
    /** Its writer, to end it. */
    WRITER,
    /** A checkpoint, or a restore of one. */
    CHECKPOINT,
    /** Its batch job's decision. */
    DECISION,
    /** Its driver, which holds a lease. */
    DRIVER,
    /** Anyone, to give it up: its lease has ended, or its decision has left it out. */
    ABORT,
    /** Anyone, to make all its records visible. */
    FINISH
  }

  /**
   * A transaction that is neither finished nor given up.
   *
   * @param manifest the key of its list of sections, unless it need not have one yet
   */
  public record Pending(Wait waitsFor, long sinceMillis, @Nullable String manifest) {}

  /** One log's part of a staged object. */
  public record Section(int partition, WalSection section) {}

  private final Storage storage;
  private final StreamRef stream;
  private final Streams streams;

  public StagingAudit(Storage storage, Streams streams, StreamRef stream) {
    this.storage = storage;
    this.streams = streams;
    this.stream = stream;
  }

  /** The parent of the staging records, each of which is named by its transaction. */
  public String folder() {
    return StagingRecords.folder(stream);
  }

  /** Whether a record in the {@link #folder} is a tombstone. False if it is damaged. */
  public static boolean isAborted(MetadataStore.Entry entry) {
    try {
      return StoredJson.read(entry.value(), StagingRecords.Staging.class, entry.key().path())
              .state()
          == StagingRecords.State.ABORTED;
    } catch (LakestreamException e) {
      if (e.kind() != CORRUPT) {
        throw e;
      }
      return false;
    }
  }

  /**
   * Fails as {@code CORRUPT} or {@code NOT_FOUND} if a record or manifest that decides it is lost.
   */
  public Optional<Pending> find(String id) {
    return storage.retrying(
        () ->
            new Documents<>(storage, StagingRecords.Staging.class)
                .find(Key.of(folder() + "/" + id))
                .flatMap(stored -> describe(new PreparedCommit(stream, id), stored.value())));
  }

  public List<Section> fetchSections(String manifest) {
    return storage
        .retrying(() -> Manifests.read(storage, manifest, StagingManifest.class))
        .logs()
        .stream()
        .flatMap(
            log -> log.sections().stream().map(section -> new Section(log.partition(), section)))
        .toList();
  }

  private Optional<Pending> describe(PreparedCommit commit, StagingRecords.Staging staging) {
    String manifest = StagingId.manifestKey(commit);
    long since = staging.changedMillis();
    String writer = staging.writer();
    return switch (staging.state()) {
      case ABORTED, FINISHED -> Optional.empty();
      case DECIDED -> Optional.of(new Pending(Wait.FINISH, since, manifest));
      case OPEN ->
          Optional.of(
              writer != null
                  ? leased(commit, writer, since)
                  : storage.objects().findSize(manifest).isPresent()
                      ? new Pending(Wait.CHECKPOINT, since, manifest)
                      : new Pending(Wait.WRITER, since, null));
      case PLEDGED ->
          Optional.of(
              writer != null
                  ? leased(commit, writer, since)
                  : new Decisions(storage)
                      .findChosen(requireNonNull(staging.decision()))
                      .map(
                          chosen ->
                              chosen.contains(commit)
                                  ? new Pending(Wait.FINISH, since, manifest)
                                  : new Pending(Wait.ABORT, since, null))
                      .orElseGet(() -> new Pending(Wait.DECISION, since, manifest)));
    };
  }

  private Pending leased(PreparedCommit commit, String writer, long since) {
    UUID write = StagingId.parse(commit.stagingId()).lineage();
    WriterState state =
        new Documents<>(storage, WriterState.class)
            .find(Key.of(writer))
            .map(Documents.Stored::value)
            .orElse(WriterState.NEW);
    if (state.isFinishing(write)) {
      new WriterRecords(storage, streams).checkManifest(write);
      return new Pending(Wait.FINISH, since, StagingId.manifestKey(commit));
    }
    long leaseEnd = state.leases().getOrDefault(write, since);
    return leaseEnd > storage.now()
        ? new Pending(Wait.DRIVER, since, null)
        : new Pending(Wait.ABORT, leaseEnd, null);
  }
}
