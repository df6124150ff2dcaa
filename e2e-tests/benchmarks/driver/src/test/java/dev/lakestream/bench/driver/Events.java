package dev.lakestream.bench.driver;

import dev.lakestream.bench.Digest;
import dev.lakestream.bench.Orders;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/**
 * So many orders, and the right answers about them.
 *
 * @param distinct after how many they start again
 * @param spaced whether they are {@link Orders#spacedJson}
 * @param keyed whether each has its customer as its key, and a table is to keep only the latest
 */
record Events(long count, long distinct, boolean spaced, boolean keyed) {
  private static final int CHUNK = 100_000;

  private record Question(Events events, int checkedBytes) {}

  private static final Map<Question, Digest> DIGESTS = new ConcurrentHashMap<>();
  private static final Map<Long, Map<String, BigDecimal>> SUMS = new ConcurrentHashMap<>();

  static Events first(long count) {
    return new Events(count, count, false, false);
  }

  static Events byCustomer(long count) {
    return new Events(count, count, false, true);
  }

  byte[] get(long number) {
    return spaced ? Orders.spacedJson(number % distinct) : Orders.json(number % distinct);
  }

  Digest digest(int checkedBytes) {
    return DIGESTS.computeIfAbsent(
        new Question(this, checkedBytes),
        unused ->
            LongStream.rangeClosed(0, count / CHUNK)
                .parallel()
                .mapToObj(
                    chunk ->
                        digest(chunk * CHUNK, Math.min(count, (chunk + 1) * CHUNK), checkedBytes))
                .reduce(Digest.EMPTY, Digest::plus));
  }

  private Digest digest(long from, long until, int checkedBytes) {
    Digest.Builder digest = new Digest.Builder(checkedBytes);
    LongStream.range(from, until).forEach(number -> digest.add(get(number)));
    return digest.build();
  }

  void checkDigest(int checkedBytes, Digest actual) {
    Check.equal("The records' digest", digest(checkedBytes), actual);
  }

  void checkSums(Map<String, BigDecimal> actual) {
    if (keyed) {
      Check.equal("The latest amounts of each region", Orders.latestAmountsByRegion(count), actual);
      return;
    }
    Map<String, BigDecimal> expected = new TreeMap<>(sums(count % distinct));
    BigDecimal rounds = BigDecimal.valueOf(count / distinct);
    sums(distinct)
        .forEach((region, sum) -> expected.merge(region, sum.multiply(rounds), BigDecimal::add));
    Check.equal("The amount of each region", expected, actual);
  }

  private static Map<String, BigDecimal> sums(long count) {
    return SUMS.computeIfAbsent(count, Orders::amountsByRegion);
  }
}
