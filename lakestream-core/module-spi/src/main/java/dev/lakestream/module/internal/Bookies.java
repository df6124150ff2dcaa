package dev.lakestream.module.internal;

/**
 * A BookKeeper cluster. Calls block, are safe from any thread, try once, and fail with a {@link
 * ModuleException}.
 *
 * <p>A ledger is named by its id and a token of the caller's. Another cluster's ledger of the same
 * id has another token, so it is never read or deleted by mistake.
 */
public interface Bookies extends AutoCloseable {
  Ledger create(String token);

  /** The entries from {@code first} to {@code last}, end to end. They must be acknowledged. */
  byte[] read(long id, String token, long first, long last);

  /** Does nothing if the ledger is missing. */
  void delete(long id, String token);

  /** Also closes the ledgers that are open. */
  @Override
  void close();

  /** A ledger that this process writes. */
  interface Ledger {
    long id();

    /**
     * Stores the content durably as consecutive entries, all but the last of {@code entryBytes}.
     * After a failure the ledger is of no more use for writing.
     *
     * @return the first entry's number
     */
    long append(byte[] content, int entryBytes);

    /** Does not wait, and does not fail: a ledger that is left open can be read all the same. */
    void close();
  }

  /** How to reach a cluster. {@code tls} is for the bookies, not for ZooKeeper. */
  record Settings(String uri, int writeQuorum, int ackQuorum, boolean tls) {}

  /** What the module's {@code Provider} implements. */
  interface Connector {
    Bookies connect(Settings settings);
  }
}
