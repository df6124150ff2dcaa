package dev.lakestream.internal.transaction;

import dev.lakestream.api.Header;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.WalWriter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a task in a {@link LeasedWrite}, for one stream. It uploads into a folder of its
 * own, so an attempt whose output is not committed leaves nothing to undo. For one thread.
 */
public final class LeasedWriter implements RecordWriter {
  private final StreamRef stream;
  private final StagedObjects objects;
  private final WalWriter writer;

  public LeasedWriter(Storage storage, StreamDescriptor stream, WriteTicket ticket) {
    if (stream.isAttached()) {
      throw Transactions.notInAttached(stream.id());
    }
    this.stream = stream.ref();
    PreparedCommit transaction = ticket.transactionIn(stream.ref());
    if (!ticket.opened().contains(stream.ref())) {
      new StagingRecords(storage).openLeased(transaction, ticket.writer());
    }
    this.objects =
        new StagedObjects(
            storage,
            stream,
            transaction,
            storage.newId(),
            CompletableFuture.completedFuture(transaction));
    this.writer = new WalWriter(storage, stream, objects, null);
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

  /** Uploads the rest, and describes all that was written for {@link LeasedWrite#commit}. */
  public StagedOutput finish() {
    writer.flush();
    return new StagedOutput(stream, objects.awaitSections());
  }

  @Override
  public void close() {
    writer.close();
  }
}
