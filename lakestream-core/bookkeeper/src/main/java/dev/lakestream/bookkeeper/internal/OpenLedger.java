package dev.lakestream.bookkeeper.internal;

import dev.lakestream.module.internal.Bookies;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.bookkeeper.client.api.WriteHandle;

/** A ledger that takes appends from any number of threads at once. */
final class OpenLedger implements Bookies.Ledger {
  private final WriteHandle handle;
  private final Calls calls;
  private final Consumer<OpenLedger> onClosed;

  OpenLedger(WriteHandle handle, Calls calls, Consumer<OpenLedger> onClosed) {
    this.handle = handle;
    this.calls = calls;
    this.onClosed = onClosed;
  }

  @Override
  public long id() {
    return handle.getId();
  }

  @Override
  public long append(byte[] content, int entryBytes) {
    List<CompletableFuture<Long>> entries = new ArrayList<>();
    // Keeps one object's entries together.
    synchronized (this) {
      for (int start = 0; start < content.length; start += entryBytes) {
        entries.add(
            handle.appendAsync(content, start, Math.min(entryBytes, content.length - start)));
      }
    }
    return calls.await(
        () -> "write to ledger " + id(),
        CompletableFuture.allOf(entries.toArray(CompletableFuture[]::new))
            .thenCompose(all -> entries.get(0)));
  }

  @Override
  public void close() {
    var unused = closeAsync();
  }

  CompletableFuture<?> closeAsync() {
    return handle.closeAsync().whenComplete((closed, failure) -> onClosed.accept(this));
  }
}
