package dev.lakestream.internal.store;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ledger.LedgerObject;
import dev.lakestream.internal.store.ledger.Ledgers;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * An owned warehouse's objects as one store, wherever its WAL is: with the rest, in a store of its
 * own, or in ledgers. Those are only read here; {@link Ledgers} writes and deletes them.
 */
public final class RoutedObjects implements ObjectStore {
  private static final String WAL = "wal";

  private final ObjectStore rest;
  private final ObjectStore wal;
  private final boolean hasWalApart;
  private final Ledgers ledgers;

  public RoutedObjects(ObjectStore rest, @Nullable ObjectStore wal, Ledgers ledgers) {
    this.rest = rest;
    this.wal = wal == null ? rest : wal;
    this.hasWalApart = wal != null;
    this.ledgers = ledgers;
  }

  boolean hasWalApart() {
    return hasWalApart;
  }

  @Override
  public Upload create(String key) {
    return storeOf(key).create(key);
  }

  @Override
  public void put(String key, byte[] content) {
    storeOf(key).put(key, content);
  }

  @Override
  public boolean putIfAbsent(String key, byte[] content) {
    return storeOf(key).putIfAbsent(key, content);
  }

  @Override
  public byte[] get(String key) {
    return inLedger(key)
        .map(object -> ledgers.read(object, 0, object.size()))
        .orElseGet(() -> storeOf(key).get(key));
  }

  @Override
  public byte[] get(String key, long position, int length) {
    return inLedger(key)
        .map(object -> ledgers.read(object, position, length))
        .orElseGet(() -> storeOf(key).get(key, position, length));
  }

  @Override
  public OptionalLong findSize(String key) {
    return inLedger(key).map(this::findSize).orElseGet(() -> storeOf(key).findSize(key));
  }

  private OptionalLong findSize(LedgerObject object) {
    try {
      ledgers.read(object, object.size() - 1, 1);
      return OptionalLong.of(object.size());
    } catch (LakestreamException e) {
      if (e.kind() == NOT_FOUND) {
        return OptionalLong.empty();
      }
      throw e;
    }
  }

  @Override
  public List<Listed> list(String folder) {
    return storeOf(folder).list(folder);
  }

  @Override
  public List<String> listFolders(String folder) {
    return storeOf(folder).listFolders(folder);
  }

  @Override
  public void delete(String key) {
    storeOf(key).delete(key);
  }

  @Override
  public String uri(String key) {
    return inLedger(key).map(ledgers::uri).orElseGet(() -> storeOf(key).uri(key));
  }

  @Override
  public long retries() {
    return rest.retries() + (hasWalApart ? wal.retries() : 0);
  }

  /** Does nothing: whoever opened the stores closes them. */
  @Override
  public void close() {}

  private ObjectStore storeOf(String key) {
    return isWal(key) ? wal : rest;
  }

  private static Optional<LedgerObject> inLedger(String key) {
    return isWal(key) ? LedgerObject.at(key) : Optional.empty();
  }

  private static boolean isWal(String key) {
    return key.startsWith(WAL + "/") || key.equals(WAL);
  }
}
