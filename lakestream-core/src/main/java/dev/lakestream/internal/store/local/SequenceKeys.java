package dev.lakestream.internal.store.local;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.store.Key;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The arithmetic of sequence keys: a prefix, then a dash and 20 digits for each number. */
final class SequenceKeys {
  private static final int DIGITS = 20;

  private SequenceKeys() {}

  static void requireValid(Key prefix, long[] deltas) {
    if (prefix.partitionKey() == null) {
      throw new IllegalArgumentException("Sequence " + prefix.path() + " needs a partition key");
    }
    if (deltas.length == 0 || deltas[0] == 0 || Arrays.stream(deltas).anyMatch(d -> d < 0)) {
      throw new IllegalArgumentException(
          "Sequence %s needs a first delta above 0 and none below 0, but got %s"
              .formatted(prefix.path(), Arrays.toString(deltas)));
    }
  }

  /** The key that follows {@code highest}, or the first key if there is none. */
  static Key next(Key prefix, @Nullable Key highest, long[] deltas) {
    long[] numbers = highest == null ? new long[0] : numbers(prefix, highest);
    if (numbers.length > deltas.length) {
      throw new IllegalArgumentException(
          "Sequence %s needs %d deltas, but got %d"
              .formatted(prefix.path(), numbers.length, deltas.length));
    }
    StringBuilder path = new StringBuilder(prefix.path());
    for (int i = 0; i < deltas.length; i++) {
      long number = Math.addExact(i < numbers.length ? numbers[i] : 0, deltas[i]);
      String digits = Long.toString(number);
      path.append('-').append("0".repeat(DIGITS - digits.length())).append(digits);
    }
    return new Key(path.toString(), prefix.partitionKey());
  }

  private static long[] numbers(Key prefix, Key key) {
    try {
      String[] parts = key.path().substring(prefix.path().length() + 1).split("-", -1);
      return Arrays.stream(parts).mapToLong(Long::parseLong).toArray();
    } catch (NumberFormatException e) {
      throw CORRUPT.error(
          e, "Sequence %s ends in %s, which is not a sequence key.", prefix.path(), key.path());
    }
  }
}
