package dev.lakestream.internal.store.ledger;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Storage;
import org.jspecify.annotations.Nullable;

/**
 * A warehouse's BookKeeper cluster. Calls block, retry for a while, and are safe from any thread.
 */
public interface Ledgers extends AutoCloseable {
  /** For a warehouse whose options name no cluster. */
  Ledgers NONE = new None();

  /**
   * Stores a WAL object durably, in the ledger that this process has open for the stream.
   *
   * @param transaction null if the object is indexed at once
   */
  LedgerObject append(
      Storage storage, String incarnation, @Nullable String transaction, byte[] content);

  byte[] read(LedgerObject object, long position, int length);

  /** Does nothing if the ledger is missing. */
  void delete(LedgerName ledger);

  /** Where the object is, for people. */
  String uri(LedgerObject object);

  /** Fails now if the cluster cannot be reached. {@code use} follows "Cannot". */
  void checkReachable(String use);

  @Override
  void close();

  /** Refuses every use. */
  final class None implements Ledgers {
    private None() {}

    @Override
    public LedgerObject append(
        Storage storage, String incarnation, @Nullable String transaction, byte[] content) {
      throw unset("write with 'wal.profile' = 'latency'");
    }

    @Override
    public byte[] read(LedgerObject object, long position, int length) {
      throw unset("read records that were written with 'wal.profile' = 'latency'");
    }

    @Override
    public void delete(LedgerName ledger) {
      throw unset("delete ledger " + ledger.id());
    }

    @Override
    public String uri(LedgerObject object) {
      return object.toString();
    }

    @Override
    public void checkReachable(String use) {
      throw unset(use);
    }

    @Override
    public void close() {}

    private static LakestreamException unset(String use) {
      return INVALID.error(
          "Cannot %s: that needs BookKeeper. Set the catalog option 'bookkeeper.uri', and add lakestream-bookkeeper-VERSION-bundle.jar to Flink's lib folder or Spark's --jars.",
          use);
    }
  }
}
