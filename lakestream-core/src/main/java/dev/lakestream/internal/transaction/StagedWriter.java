package dev.lakestream.internal.transaction;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.Header;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.write.PendingSection;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.WalWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one transaction after another. Records are uploaded as they come, but stay out of the
 * index until {@link Transactions#commit}. For one thread.
 */
public final class StagedWriter implements RecordWriter {
  private static final Logger LOG = LoggerFactory.getLogger(StagedWriter.class);

  private final Storage storage;
  private final StreamDescriptor stream;
  private final UUID lineage;
  private final StagingRecords stagingRecords;
  private final WalWriter writer;
  private long nextSequence;
  private @Nullable Transaction open;

  private record Transaction(
      PreparedCommit commit,
      CompletableFuture<Void> opened,
      StagedObjects objects,
      Set<Integer> partitions) {}

  /**
   * @param lineage the same for a writer and those that are restored from its state
   * @param nextSequence 0, or the restored {@link #nextSequence()}
   */
  public StagedWriter(Storage storage, StreamDescriptor stream, UUID lineage, long nextSequence) {
    if (stream.isAttached()) {
      throw Transactions.notInAttached(stream.id());
    }
    this.storage = storage;
    this.stream = stream;
    this.lineage = lineage;
    this.nextSequence = nextSequence;
    this.stagingRecords = new StagingRecords(storage);
    this.writer = new WalWriter(storage, stream, this::stage, null);
  }

  /**
   * The number of the transaction after the last that was prepared. Keep it in the writer's state.
   */
  public long nextSequence() {
    return nextSequence;
  }

  @Override
  public void append(
      int partition,
      long timestampMillis,
      byte @Nullable [] key,
      int keyLength,
      byte @Nullable [] value,
      int valueLength,
      List<Header> headers) {
    writer.append(partition, timestampMillis, key, keyLength, value, valueLength, headers);
  }

  @Override
  public void flush() {
    writer.flush();
  }

  /** Ends the current transaction. Empty if it has no record. */
  public Optional<PreparedCommit> prepare() {
    writer.startFlush();
    Transaction transaction = open;
    if (transaction == null) {
      return Optional.empty();
    }
    // While the last objects are uploaded.
    List<Integer> partitions = List.copyOf(transaction.partitions());
    List<Long> floors = storage.inParallel(partitions, this::fetchEndOffset);
    writer.flush();
    Map<Integer, List<WalSection>> sections = transaction.objects().awaitSections();
    List<StagingManifest.LogAppends> logs = new ArrayList<>();
    for (int i = 0; i < partitions.size(); i++) {
      int partition = partitions.get(i);
      logs.add(
          new StagingManifest.LogAppends(
              partition, floors.get(i), requireNonNull(sections.get(partition))));
    }
    StagingManifest manifest = new StagingManifest(logs);
    storage.retrying(
        () -> {
          Manifests.write(storage, StagingId.manifestKey(transaction.commit()), manifest);
          return manifest;
        });
    open = null;
    nextSequence++;
    return Optional.of(transaction.commit());
  }

  /** Gives up the current transaction. Prepared ones stay, since a checkpoint may hold them. */
  @Override
  public void close() {
    writer.close();
    Transaction transaction = open;
    open = null;
    if (transaction != null) {
      try {
        Futures.await(transaction.opened());
        stagingRecords.abortOpen(transaction.commit());
      } catch (LakestreamException e) {
        LOG.info("Left transaction {} for the next restore to give up", transaction.commit(), e);
      }
    }
  }

  private long fetchEndOffset(int partition) {
    return storage.retrying(new LogIndex(storage, stream.log(partition))::fetchEndOffset);
  }

  private CompletableFuture<?> stage(List<PendingSection> sections) {
    if (open == null) {
      PreparedCommit commit =
          new PreparedCommit(
              stream.ref(), new StagingId(lineage, nextSequence, storage.newId()).toString());
      CompletableFuture<Void> opened =
          CompletableFuture.runAsync(() -> stagingRecords.open(commit), storage.executor());
      open =
          new Transaction(
              commit,
              opened,
              new StagedObjects(storage, stream, commit, null, opened),
              new TreeSet<>());
    }
    for (PendingSection section : sections) {
      open.partitions().add(section.log.partition());
    }
    return open.objects().submit(sections);
  }
}
