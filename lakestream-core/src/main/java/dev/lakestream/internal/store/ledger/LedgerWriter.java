package dev.lakestream.internal.store.ledger;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.internal.store.Storage;
import dev.lakestream.module.internal.Bookies;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Appends for all of a process's writers of one stream. Only whole ledgers can be deleted, so it
 * starts another every few minutes, and after any failure. Safe from any thread.
 */
final class LedgerWriter {
  private static final Duration LIFETIME = Duration.ofMinutes(5);
  // Lets the appends that began in time finish.
  private static final Duration CLOSE_DELAY = Duration.ofSeconds(30);
  // Each is named in the ledger's record.
  private static final int MOST_TRANSACTIONS = 128;

  private final String incarnation;
  private @Nullable Open current;

  private record Open(Bookies.Ledger ledger, LedgerRecords.Use use) {}

  LedgerWriter(String incarnation) {
    this.incarnation = incarnation;
  }

  /** One try. What a failed one has stored is never indexed. */
  LedgerObject append(
      Bookies bookies, Storage storage, @Nullable String transaction, byte[] content) {
    Open open = prepare(bookies, storage, transaction);
    // The cleaner counts on this. Preparing may have taken any time.
    if (storage.now() >= open.use().untilMillis()) {
      throw UNAVAILABLE.error("Ledger %d expired before it was written to.", open.ledger().id());
    }
    try {
      long entry = open.ledger().append(content, LedgerObject.ENTRY_BYTES);
      return new LedgerObject(open.use().ledger(), entry, content.length);
    } catch (RuntimeException e) {
      retire(open.ledger());
      throw e;
    }
  }

  private synchronized Open prepare(
      Bookies bookies, Storage storage, @Nullable String transaction) {
    Open open = current;
    if (open != null && storage.now() < open.use().untilMillis()) {
      List<String> listed = open.use().transactions();
      if (transaction == null || listed.contains(transaction)) {
        return open;
      }
      if (listed.size() < MOST_TRANSACTIONS) {
        LedgerRecords.Use use =
            new LedgerRecords(storage, incarnation).addTransaction(open.use(), transaction);
        if (!use.sealed()) {
          current = new Open(open.ledger(), use);
          return current;
        }
      }
    }
    current = create(bookies, storage, transaction);
    return current;
  }

  private Open create(Bookies bookies, Storage storage, @Nullable String transaction) {
    String token = storage.newId();
    Bookies.Ledger ledger = bookies.create(token);
    var unused =
        storage
            .executor()
            .schedule(
                () -> retire(ledger), LIFETIME.plus(CLOSE_DELAY).toMillis(), TimeUnit.MILLISECONDS);
    LedgerRecords.Use use =
        new LedgerRecords.Use(
            new LedgerName(ledger.id(), token),
            storage.now() + LIFETIME.toMillis(),
            Stream.ofNullable(transaction).toList(),
            false);
    return new Open(ledger, new LedgerRecords(storage, incarnation).create(use));
  }

  private synchronized void retire(Bookies.Ledger ledger) {
    if (current != null && current.ledger().id() == ledger.id()) {
      current = null;
    }
    ledger.close();
  }
}
