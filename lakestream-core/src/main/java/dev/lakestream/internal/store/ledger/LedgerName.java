package dev.lakestream.internal.store.ledger;

/** A ledger: BookKeeper's id for it, and a random token of ours that no other cluster's has. */
public record LedgerName(long id, String token) {
  static final String PATTERN = "ledger_(\\d{1,19})_([0-9a-f-]{36})";

  @Override
  public String toString() {
    return "ledger_" + id + "_" + token;
  }
}
