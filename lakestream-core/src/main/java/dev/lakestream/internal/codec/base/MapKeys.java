package dev.lakestream.internal.codec.base;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Finds equal keys among the entries of one map, which lie in [from, until) of their vector. */
public final class MapKeys {
  /** Up to here, comparing every pair is quicker than hashing, and makes no object. */
  private static final int FEW = 24;

  private MapKeys() {}

  public static void checkDistinct(ValueVector keys, int from, int until) {
    int repeated = findRepeated(keys, from, until);
    if (repeated >= 0) {
      throw Misfit.repeatedKey().atIndex(repeated - from);
    }
  }

  /** An entry whose key an earlier one has, or -1. */
  public static int findRepeated(ValueVector keys, int from, int until) {
    if (until - from > FEW) {
      Set<Object> seen = new HashSet<>();
      for (int entry = from; entry < until; entry++) {
        if (!seen.add(valueAt(keys, entry))) {
          return entry;
        }
      }
      return -1;
    }
    for (int entry = from + 1; entry < until; entry++) {
      for (int earlier = from; earlier < entry; earlier++) {
        if (same(keys, earlier, entry)) {
          return entry;
        }
      }
    }
    return -1;
  }

  /** The last entry of each key. */
  public static int[] lastOfEach(ValueVector keys, int from, int until) {
    Map<Object, Integer> last = new LinkedHashMap<>();
    for (int entry = from; entry < until; entry++) {
      last.put(valueAt(keys, entry), entry);
    }
    return last.values().stream().mapToInt(Integer::intValue).toArray();
  }

  /** The key as an object that equals those of equal keys. */
  public static Object valueAt(ValueVector keys, int entry) {
    if (keys instanceof LongVector longs) {
      return longs.get(entry);
    } else if (keys instanceof DoubleVector doubles) {
      return doubles.get(entry);
    }
    BytesVector bytes = (BytesVector) keys;
    return new String(bytes.data(), bytes.start(entry), bytes.length(entry), ISO_8859_1);
  }

  private static boolean same(ValueVector keys, int one, int other) {
    if (keys instanceof LongVector longs) {
      return longs.get(one) == longs.get(other);
    } else if (keys instanceof DoubleVector doubles) {
      return Double.compare(doubles.get(one), doubles.get(other)) == 0;
    }
    BytesVector bytes = (BytesVector) keys;
    return Arrays.equals(
        bytes.data(),
        bytes.start(one),
        bytes.start(one) + bytes.length(one),
        bytes.data(),
        bytes.start(other),
        bytes.start(other) + bytes.length(other));
  }
}
