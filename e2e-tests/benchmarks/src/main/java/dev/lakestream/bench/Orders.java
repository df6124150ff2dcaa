package dev.lakestream.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.UUID;

/** The workload: JSON orders of about 300 bytes, the same on every run. */
final class Orders {
  static final String COLUMNS =
      "order_id BIGINT, customer_id BIGINT, product_id BIGINT, quantity BIGINT, region STRING, status STRING, channel STRING, city STRING, email STRING, session_id STRING, amount DECIMAL(12,2), order_time TIMESTAMP(3)";

  private static final List<String> REGIONS =
      List.of(
          "africa-west",
          "asia-east",
          "asia-south",
          "europe-east",
          "europe-west",
          "americas-north",
          "americas-south",
          "oceania");
  private static final List<String> STATES =
      List.of("PLACED", "CONFIRMED", "PACKED", "DISPATCHED", "RETURNED");
  private static final List<String> CHANNELS = List.of("browser", "phone", "tablet", "reseller");
  private static final LocalDateTime START = LocalDateTime.of(2026, 1, 1, 0, 0);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);

  private Orders() {}

  static byte[] json(int number) {
    SplittableRandom random = new SplittableRandom(number);
    int customer = random.nextInt(1_000_000);
    StringJoiner fields = new StringJoiner(",", "{", "}");
    fields.add("\"order_id\":" + (5_000_000_000L + number));
    fields.add("\"customer_id\":" + customer);
    fields.add("\"product_id\":" + random.nextInt(50_000));
    fields.add("\"quantity\":" + random.nextInt(1, 10));
    fields.add(text("region", region(number)));
    fields.add(text("status", STATES.get(random.nextInt(STATES.size()))));
    fields.add(text("channel", CHANNELS.get(random.nextInt(CHANNELS.size()))));
    fields.add(text("city", "town-" + random.nextInt(2_000)));
    fields.add(text("email", "buyer" + customer + "@example.org"));
    fields.add(text("session_id", new UUID(random.nextLong(), random.nextLong())));
    fields.add("\"amount\":" + amount(number));
    // An odd millisecond has no trailing zero, so the event is spelled as our SQL sinks spell it.
    fields.add(text("order_time", TIME.format(START.plus(Duration.ofMillis(2L * number + 1)))));
    return fields.toString().getBytes(UTF_8);
  }

  static Map<String, BigDecimal> amountsByRegion(int records) {
    Map<String, BigDecimal> sums = new HashMap<>();
    for (int number = 0; number < records; number++) {
      sums.merge(region(number), amount(number), BigDecimal::add);
    }
    return sums;
  }

  private static String region(int number) {
    return REGIONS.get(new SplittableRandom(-1L - number).nextInt(REGIONS.size()));
  }

  private static BigDecimal amount(int number) {
    return BigDecimal.valueOf(new SplittableRandom((1L << 40) + number).nextInt(100, 100_000), 2);
  }

  private static String text(String name, Object value) {
    return "\"" + name + "\":\"" + value + "\"";
  }
}
