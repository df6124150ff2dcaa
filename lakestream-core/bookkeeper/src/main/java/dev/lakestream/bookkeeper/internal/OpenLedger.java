package dev.lakestream.bookkeeper.internal;

import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.List;

import dev.lakestream.module.internal.Bookies;
import dev.lakestream.module.internal.ModuleException;
import dev.lakestream.module.internal.ModuleException.Kind;
import org.apache.bookkeeper.client.api.BKException;
import org.apache.bookkeeper.client.api.BookKeeper;
import org.apache.bookkeeper.client.api.DigestType;
import org.apache.bookkeeper.client.api.LedgerEntries;
import org.apache.bookkeeper.client.api.LedgerEntry;
import org.apache.bookkeeper.client.api.ReadHandle;
import org.apache.bookkeeper.client.api.WriteHandle;
import org.apache.bookkeeper.conf.AbstractConfiguration;
import org.apache.bookkeeper.conf.ClientConfiguration;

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
        entries.add(handle.appendAsync(content, start, Math.min(entryBytes, content.length - start)));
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
