package dev.lakestream.bench.driver;

import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** What the proxies before the two stores share: the delay that they add, and what they count. */
final class Network {
  /** S3's requests as its price list groups them, and the single operations in Oxia's batches. */
  enum Request {
    PUTS,
    GETS,
    LISTS,
    DELETES,
    METADATA_WRITES,
    METADATA_READS,
    METADATA_SCANS,
    /** Shard look-ups, subscriptions and health checks. */
    METADATA_OTHERS;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    boolean isToS3() {
      return compareTo(DELETES) <= 0;
    }
  }

  volatile Duration delay = Duration.ZERO;
  private final Map<Request, LongAdder> counts = new ConcurrentHashMap<>();

  void count(Request kind, int number) {
    counts.computeIfAbsent(kind, unused -> new LongAdder()).add(number);
  }

  Map<String, Double> requests() {
    Map<String, Double> requests = new HashMap<>();
    for (Request kind : Request.values()) {
      requests.put(kind.label(), counts.getOrDefault(kind, new LongAdder()).doubleValue());
    }
    return requests;
  }
}
