package dev.lakestream.internal.store.ledger;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static dev.lakestream.internal.store.ledger.LedgerObject.ENTRY_BYTES;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.module.ModuleCalls;
import dev.lakestream.internal.module.OptionalModule;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.module.internal.Bookies;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ledgers in a real cluster. It connects on first use, so that streams which keep their WAL in
 * objects do not depend on BookKeeper.
 */
public final class BookKeeperLedgers implements Ledgers {
  private static final long FIRST_PAUSE_MILLIS = 5;
  private static final long LONGEST_PAUSE_MILLIS = 2000;

  private final BookKeeperOptions options;
  private final Supplier<Bookies> connector;
  private final InstantSource clock;
  private final Storage.Sleeper sleeper;
  private final Map<String, LedgerWriter> writers = new ConcurrentHashMap<>();
  private @Nullable Bookies bookies;
  private boolean closed;

  /** Through the optional module, which must be there. */
  public static Ledgers open(
      BookKeeperOptions options, InstantSource clock, Storage.Sleeper sleeper) {
    Bookies.Connector module =
        ModuleCalls.newProvider(OptionalModule.BOOKKEEPER, Bookies.Connector.class);
    Bookies.Settings settings =
        new Bookies.Settings(
            options.uri(), options.writeQuorum(), options.ackQuorum(), options.tls());
    return new BookKeeperLedgers(options, () -> module.connect(settings), clock, sleeper);
  }

  public BookKeeperLedgers(
      BookKeeperOptions options,
      Supplier<Bookies> connector,
      InstantSource clock,
      Storage.Sleeper sleeper) {
    this.options = options;
    this.connector = connector;
    this.clock = clock;
    this.sleeper = sleeper;
  }

  @Override
  public LedgerObject append(
      Storage storage, String incarnation, @Nullable String transaction, byte[] content) {
    LedgerWriter writer = writers.computeIfAbsent(incarnation, LedgerWriter::new);
    return retrying(cluster -> writer.append(cluster, storage, transaction, content));
  }

  @Override
  public byte[] read(LedgerObject object, long position, int length) {
    if (position + length > object.size()) {
      throw CORRUPT.error(
          "Cannot read %s up to byte %d: it has only %d.",
          uri(object), position + length, object.size());
    }
    if (length == 0) {
      return new byte[0];
    }
    LedgerName ledger = object.ledger();
    long first = object.firstEntry() + position / ENTRY_BYTES;
    long last = object.firstEntry() + (position + length - 1) / ENTRY_BYTES;
    byte[] entries = retrying(cluster -> cluster.read(ledger.id(), ledger.token(), first, last));
    int start = (int) (position % ENTRY_BYTES);
    if (entries.length < start + length) {
      throw CORRUPT.error(
          "Cannot read %s: its entries are shorter than its name says.", uri(object));
    }
    return entries.length == length ? entries : Arrays.copyOfRange(entries, start, start + length);
  }

  @Override
  public void delete(LedgerName ledger) {
    retrying(
        cluster -> {
          cluster.delete(ledger.id(), ledger.token());
          return ledger;
        });
  }

  @Override
  public String uri(LedgerObject object) {
    return options.uri() + "/" + object;
  }

  @Override
  public void checkReachable(String use) {
    try {
      connected();
    } catch (LakestreamException e) {
      throw e.kind().error(e, "Cannot %s. %s", use, e.getMessage());
    }
  }

  private <T> T retrying(Function<Bookies, T> step) {
    long until = clock.millis() + options.retryTimeout().toMillis();
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        return ModuleCalls.call(() -> step.apply(connected()));
      } catch (LakestreamException e) {
        if (e.kind() != UNAVAILABLE || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        if (clock.millis() >= until) {
          throw UNAVAILABLE.error(
              e,
              "%s Gave up after %d s (option 'bookkeeper.retry-timeout').",
              e.getMessage(),
              options.retryTimeout().toSeconds());
        }
      }
      try {
        sleeper.sleep(pause);
      } catch (InterruptedException e) {
        throw Futures.interrupted(e);
      }
    }
  }

  private synchronized Bookies connected() {
    if (closed) {
      throw new IllegalStateException("The client of " + options.uri() + " is closed");
    }
    if (bookies == null) {
      bookies = ModuleCalls.call(connector);
    }
    return bookies;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (bookies != null) {
      bookies.close();
    }
  }
}
