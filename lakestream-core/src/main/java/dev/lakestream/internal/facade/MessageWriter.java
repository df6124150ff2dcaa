package dev.lakestream.internal.facade;

import dev.lakestream.api.Message;
import dev.lakestream.api.Position;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.WalWriter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** The public writer. */
final class MessageWriter implements StreamWriter {
  private final Storage storage;
  private final WalWriter writer;
  private final AtomicBoolean closed = new AtomicBoolean();

  MessageWriter(Storage storage, StreamDescriptor stream) {
    this.storage = storage;
    this.writer = WalWriter.direct(storage, stream, WalWriter.DEFAULT_FLUSH_INTERVAL);
  }

  @Override
  public CompletableFuture<Position> write(Message message) {
    return writer.appendAcknowledged(
        message.partition().orElse(RecordWriter.ANY_PARTITION),
        message.timestampMillis().orElseGet(storage::now),
        message.key(),
        message.value(),
        message.headers());
  }

  @Override
  public void flush() {
    writer.flush();
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      try (writer) {
        writer.flush();
      }
    }
  }
}
