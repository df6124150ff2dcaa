package dev.lakestream.internal.facade;

import dev.lakestream.api.Message;
import dev.lakestream.api.Position;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.WalWriter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The public writer. */
final class MessageWriter implements StreamWriter {
  private final Storage storage;
  private final WalWriter writer;
  private final Consumer<StreamWriter> onClose;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile @Nullable Thread callbackThread;

  // A callback may write, flush or close, so it must run on no thread that those wait for.
  private final ExecutorService callbacks =
      new ThreadPoolExecutor(
          0, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), this::newCallbackThread);

  MessageWriter(Storage storage, StreamDescriptor stream, Consumer<StreamWriter> onClose) {
    this.storage = storage;
    this.writer = WalWriter.direct(storage, stream, null);
    this.onClose = onClose;
  }

  private Thread newCallbackThread(Runnable task) {
    Thread thread = new Thread(task, "lakestream-acknowledgements");
    thread.setDaemon(true);
    callbackThread = thread;
    return thread;
  }

  @Override
  public CompletableFuture<Position> write(Message message) {
    return writer.appendAcknowledged(
        message.partition().orElse(RecordWriter.ANY_PARTITION),
        message.timestampMillis().orElseGet(storage::now),
        message.key(),
        message.value(),
        message.headers(),
        callbacks);
  }

  @Override
  public void flush() {
    writer.flush();
    if (!Thread.currentThread().equals(callbackThread)) {
      Futures.await(callbacks.submit(() -> true));
    }
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      onClose.accept(this);
      try (writer) {
        flush();
      }
    }
  }
}
