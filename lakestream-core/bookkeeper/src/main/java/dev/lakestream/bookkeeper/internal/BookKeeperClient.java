package dev.lakestream.bookkeeper.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.module.internal.Bookies;
import dev.lakestream.module.internal.ModuleException;
import dev.lakestream.module.internal.ModuleException.Kind;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.bookkeeper.client.api.BKException;
import org.apache.bookkeeper.client.api.BookKeeper;
import org.apache.bookkeeper.client.api.DigestType;
import org.apache.bookkeeper.client.api.LedgerEntries;
import org.apache.bookkeeper.client.api.ReadHandle;
import org.apache.bookkeeper.client.api.WriteHandle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to a cluster. A ledger's token is its password. */
final class BookKeeperClient implements Bookies {
  private static final Logger LOG = LoggerFactory.getLogger(BookKeeperClient.class);
  private static final int MOST_READ_HANDLES = 1024;
  private static final int CLOSE_SECONDS = 5;
  private static final Map<String, byte[]> LABELS =
      Map.of("application", "lakestream".getBytes(UTF_8));

  private final BookKeeper client;
  private final Settings settings;
  private final Calls calls;
  private final Set<OpenLedger> writing = ConcurrentHashMap.newKeySet();

  /** By token, least recently used first. */
  private final Map<String, CompletableFuture<ReadHandle>> reading =
      new LinkedHashMap<>(16, 0.75f, true);

  BookKeeperClient(BookKeeper client, Settings settings) {
    this.client = client;
    this.settings = settings;
    this.calls = new Calls(settings);
  }

  @Override
  public Ledger create(String token) {
    WriteHandle handle =
        calls.await(
            () -> "create a ledger",
            client
                .newCreateLedgerOp()
                .withEnsembleSize(settings.writeQuorum())
                .withWriteQuorumSize(settings.writeQuorum())
                .withAckQuorumSize(settings.ackQuorum())
                .withDigestType(DigestType.CRC32C)
                .withPassword(token.getBytes(UTF_8))
                .withCustomMetadata(LABELS)
                .execute());
    OpenLedger ledger = new OpenLedger(handle, calls, writing::remove);
    writing.add(ledger);
    return ledger;
  }

  @Override
  public byte[] read(long id, String token, long first, long last) {
    try {
      return readOnce(id, token, first, last);
    } catch (ModuleException e) {
      if (e.kind() != Kind.NOT_FOUND) {
        throw e;
      }
      // The old handle may not have heard that the writer moved to other bookies.
      return readOnce(id, token, first, last);
    }
  }

  private byte[] readOnce(long id, String token, long first, long last) {
    try {
      // The index names only acknowledged entries, so there is no need to ask the ledger for its
      // end.
      return calls.await(
          () -> "read entry %d of ledger %d".formatted(first, id),
          open(id, token)
              .thenCompose(handle -> handle.readUnconfirmedAsync(first, last))
              .thenApply(BookKeeperClient::join));
    } catch (ModuleException e) {
      forget(token);
      throw e;
    }
  }

  private static byte[] join(LedgerEntries entries) {
    try (entries) {
      ByteArrayOutputStream joined = new ByteArrayOutputStream();
      entries.forEach(entry -> joined.writeBytes(entry.getEntryBytes()));
      return joined.toByteArray();
    }
  }

  private synchronized CompletableFuture<ReadHandle> open(long id, String token) {
    if (reading.size() >= MOST_READ_HANDLES && !reading.containsKey(token)) {
      forget(reading.keySet().iterator().next());
    }
    return reading.computeIfAbsent(
        token,
        password ->
            client
                .newOpenLedgerOp()
                .withLedgerId(id)
                .withPassword(password.getBytes(UTF_8))
                .withDigestType(DigestType.CRC32C)
                // Recovery would stop the writer.
                .withRecovery(false)
                .execute());
  }

  /** Closing a handle only ends its watch on the ledger's metadata. Reads under way go on. */
  private synchronized void forget(String token) {
    CompletableFuture<ReadHandle> handle = reading.remove(token);
    if (handle != null) {
      var unused = handle.thenCompose(ReadHandle::closeAsync);
    }
  }

  @Override
  public void delete(long id, String token) {
    Supplier<String> action = () -> "delete ledger " + id;
    forget(token);
    try {
      // BookKeeper deletes without asking for the password.
      byte[] password = calls.await(action, client.getLedgerMetadata(id)).getPassword();
      if (!Arrays.equals(password, token.getBytes(UTF_8))) {
        throw new ModuleException(
            Kind.INVALID,
            "Cannot delete ledger %d in BookKeeper at %s: it is somebody else's. Check that option 'bookkeeper.uri' names the cluster that was written to."
                .formatted(id, settings.uri()),
            null);
      }
      calls.await(
          action, client.newDeleteLedgerOp().withLedgerId(id).execute().thenApply(done -> id));
    } catch (ModuleException e) {
      if (e.kind() != Kind.NOT_FOUND) {
        throw e;
      }
    }
  }

  @Override
  public void close() {
    CompletableFuture.allOf(
            writing.stream().map(OpenLedger::closeAsync).toArray(CompletableFuture[]::new))
        .handle((closed, failure) -> true)
        .completeOnTimeout(false, CLOSE_SECONDS, TimeUnit.SECONDS)
        .join();
    try {
      client.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (BKException e) {
      LOG.warn("Cannot close the client of BookKeeper at {}", settings.uri(), e);
    }
  }
}
