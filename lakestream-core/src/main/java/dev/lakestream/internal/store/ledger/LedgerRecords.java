package dev.lakestream.internal.store.ledger;

import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One stream's ledgers, as the metadata store lists them. No ledger is written before it is here.
 */
public final class LedgerRecords {
  private final Storage storage;
  private final Documents<Use> records;
  private final String folder;

  /**
   * What may have been written to a ledger.
   *
   * @param untilMillis no upload to it begins later
   * @param transactions each is listed before it writes
   * @param sealed set by the cleaner; no transaction can be added after that
   */
  public record Use(
      LedgerName ledger, long untilMillis, List<String> transactions, boolean sealed) {}

  public LedgerRecords(Storage storage, String incarnation) {
    this.storage = storage;
    this.records = new Documents<>(storage, Use.class);
    this.folder = "/lakestream/ledgers/" + incarnation;
  }

  public List<Use> list() {
    return storage.retrying(() -> records.children(folder)).stream()
        .map(Documents.Stored::value)
        .toList();
  }

  /** The record as it is for ever. Sealing a removed one brings it back, to be removed again. */
  public Use seal(Use known) {
    return update(known, use -> new Use(use.ledger(), use.untilMillis(), use.transactions(), true));
  }

  /** Deletes the ledger, and then its record. */
  public void delete(Use use) {
    storage.ledgers().delete(use.ledger());
    storage.metadata().delete(key(use));
  }

  Use create(Use use) {
    return update(use, UnaryOperator.identity());
  }

  /** The result lacks the transaction if the ledger was sealed first. */
  Use addTransaction(Use known, String transaction) {
    Use gone = new Use(known.ledger(), known.untilMillis(), known.transactions(), true);
    return update(
        gone,
        use ->
            use.sealed() || use.transactions().contains(transaction)
                ? use
                : new Use(
                    use.ledger(),
                    use.untilMillis(),
                    Stream.concat(use.transactions().stream(), Stream.of(transaction)).toList(),
                    false));
  }

  private Use update(Use ifAbsent, UnaryOperator<Use> change) {
    return storage
        .retrying(
            () -> records.update(key(ifAbsent), found -> change.apply(found.orElse(ifAbsent))))
        .value();
  }

  private Key key(Use use) {
    return Key.of(folder + "/" + use.ledger());
  }
}
