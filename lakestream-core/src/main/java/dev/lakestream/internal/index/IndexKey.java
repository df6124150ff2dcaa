package dev.lakestream.internal.index;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.store.Key;

/**
 * The key of an index record: three numbers of 20 digits, so that keys sort as the numbers do.
 *
 * @param endOffset exclusive
 * @param cumulativeSize the log's payload bytes up to and including this record
 */
public record IndexKey(long logId, long endOffset, long cumulativeSize) {
  private static final int DIGITS = 20;
  private static final int LENGTH = 3 * DIGITS + 2;
  private static final String ZEROS = "0".repeat(DIGITS);

  public Key toKey() {
    return new Key(
        padded(logId) + '-' + padded(endOffset) + '-' + padded(cumulativeSize),
        Long.toString(logId));
  }

  public static IndexKey parse(Key key) {
    String path = key.path();
    // No long has 20 digits, so each number starts with a zero. That also rules out a sign.
    if (path.length() != LENGTH
        || path.charAt(0) != '0'
        || !path.startsWith("-0", DIGITS)
        || !path.startsWith("-0", 2 * DIGITS + 1)) {
      throw CORRUPT.error("'%s' is not an index key", path);
    }
    try {
      return new IndexKey(number(path, 0), number(path, 1), number(path, 2));
    } catch (NumberFormatException e) {
      throw CORRUPT.error(e, "'%s' is not an index key", path);
    }
  }

  /** The prefix to append under, with the record count and the payload bytes as deltas. */
  public static Key sequence(long logId) {
    return new Key(padded(logId), Long.toString(logId));
  }

  /** Whether a key is one of this log's. A look-up may return a neighbour that is not. */
  public static boolean belongsTo(Key key, long logId) {
    return key.path().startsWith(padded(logId)) && key.path().startsWith("-", DIGITS);
  }

  private static long number(String path, int index) {
    int start = index * (DIGITS + 1);
    return Long.parseLong(path, start, start + DIGITS, 10);
  }

  private static String padded(long number) {
    if (number < 0) {
      throw new IllegalArgumentException("An index key cannot hold " + number);
    }
    String digits = Long.toString(number);
    return ZEROS.substring(digits.length()) + digits;
  }
}
