package dev.lakestream.internal.store.ledger;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A WAL object that lies in a ledger, cut into consecutive entries of {@link #ENTRY_BYTES}. The
 * last part of its location says all that is needed to read it.
 */
public record LedgerObject(LedgerName ledger, long firstEntry, int size) {
  /** Part of the format. A ranged read fetches whole entries. */
  static final int ENTRY_BYTES = 64 << 10;

  private static final String PREFIX = "ledger_";
  private static final Pattern NAME =
      Pattern.compile(LedgerName.PATTERN + "_(\\d{1,18})_(\\d{1,9})");

  /** Empty if the WAL location, or its key, is not in a ledger. */
  public static Optional<LedgerObject> at(String location) {
    int start = location.lastIndexOf('/') + 1;
    if (!location.startsWith(PREFIX, start)) {
      return Optional.empty();
    }
    Matcher name = NAME.matcher(location).region(start, location.length());
    return name.matches()
        ? Optional.of(
            new LedgerObject(
                new LedgerName(Long.parseUnsignedLong(name.group(1)), name.group(2)),
                Long.parseLong(name.group(3)),
                Integer.parseInt(name.group(4))))
        : Optional.empty();
  }

  @Override
  public String toString() {
    return ledger + "_" + firstEntry + "_" + size;
  }
}
