package dev.lakestream.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;

/** The workload: JSON orders of 290 bytes on average. Each depends on its number alone. */
public final class Orders {
  /** An order's first bytes, which end with its id. */
  public static final int ID_BYTES = "{\"order_id\":1000000000".length();

  private static final long FIRST_ID = 1_000_000_000L;
  private static final LocalDate FIRST_DAY = LocalDate.of(2026, 1, 1);
  private static final int CUSTOMERS = 1_000_000;
  private static final int DAY_MILLIS = 86_400_000;
  private static final List<String> REGIONS =
      List.of(
          "af-south",
          "ap-east",
          "ap-south",
          "eu-north",
          "eu-west",
          "sa-east",
          "us-east",
          "us-west");
  private static final List<String> STATUSES =
      List.of("CANCELLED", "CREATED", "DELIVERED", "PAID", "SHIPPED");
  private static final List<String> CHANNELS = List.of("android", "ios", "partner", "web");

  private record Sale(String region, int cents) {
    static Sale next(SplittableRandom random) {
      return new Sale(pick(REGIONS, random), random.nextInt(100, 100_000));
    }
  }

  private Orders() {}

  /** The columns in SQL, whose dialects differ in the type of a time. */
  public static String columns(String timeType) {
    return "order_id BIGINT, customer_id BIGINT, product_id BIGINT, quantity BIGINT, region STRING, status STRING, channel STRING, city STRING, email STRING, session_id STRING, amount DECIMAL(12,2), order_time "
        + timeType;
  }

  /** Compact JSON, with the fields in the columns' order. */
  public static byte[] json(long number) {
    return text(number).getBytes(US_ASCII);
  }

  /** The same with a space after each colon and comma, as Python writes JSON. */
  public static byte[] spacedJson(long number) {
    return text(number).replace("\":", "\": ").replace(",", ", ").getBytes(US_ASCII);
  }

  /** The number of an order that {@link #json} gave. */
  public static long numberOf(byte[] json) {
    return Long.parseLong(new String(json, ID_BYTES - 10, 10, US_ASCII)) - FIRST_ID;
  }

  /** The right answer to the benchmark's query, over the orders below {@code count}. */
  public static Map<String, BigDecimal> amountsByRegion(long count) {
    Map<String, BigDecimal> sums = new TreeMap<>();
    for (long number = 0; number < count; number++) {
      Sale sale = Sale.next(new SplittableRandom(number));
      sums.merge(sale.region(), BigDecimal.valueOf(sale.cents(), 2), BigDecimal::add);
    }
    return sums;
  }

  /** An order's customer as a record key, of which there are a million. */
  public static byte[] customerKey(long number) {
    return ("{\"customer_id\":" + customerOf(number) + "}").getBytes(US_ASCII);
  }

  /** The same sums over only the latest order of each customer. */
  public static Map<String, BigDecimal> latestAmountsByRegion(long count) {
    Map<String, BigDecimal> sums = new TreeMap<>();
    BitSet seen = new BitSet();
    for (long number = count - 1; number >= 0; number--) {
      if (!seen.get(customerOf(number))) {
        seen.set(customerOf(number));
        Sale sale = Sale.next(new SplittableRandom(number));
        sums.merge(sale.region(), BigDecimal.valueOf(sale.cents(), 2), BigDecimal::add);
      }
    }
    return sums;
  }

  private static int customerOf(long number) {
    SplittableRandom random = new SplittableRandom(number);
    var unused = Sale.next(random);
    return random.nextInt(CUSTOMERS);
  }

  private static String text(long number) {
    SplittableRandom random = new SplittableRandom(number);
    Sale sale = Sale.next(random);
    int customer = random.nextInt(CUSTOMERS);
    StringBuilder text = new StringBuilder(320);
    text.append("{\"order_id\":").append(FIRST_ID + number);
    text.append(",\"customer_id\":").append(customer);
    text.append(",\"product_id\":").append(random.nextInt(50_000));
    text.append(",\"quantity\":").append(random.nextInt(1, 10));
    text.append(",\"region\":\"").append(sale.region());
    text.append("\",\"status\":\"").append(pick(STATUSES, random));
    text.append("\",\"channel\":\"").append(pick(CHANNELS, random));
    text.append("\",\"city\":\"city-").append(random.nextInt(2_000));
    text.append("\",\"email\":\"user").append(customer).append("@example.com");
    text.append("\",\"session_id\":\"").append(new UUID(random.nextLong(), random.nextLong()));
    text.append("\",\"amount\":").append(sale.cents() / 100).append('.');
    appendDigits(text, sale.cents() % 100, 2).append(",\"order_time\":\"");
    // An odd millisecond has three digits however a writer treats trailing zeros.
    long millis = 2 * number + 1;
    int ofDay = (int) (millis % DAY_MILLIS);
    text.append(FIRST_DAY.plusDays(millis / DAY_MILLIS)).append(' ');
    appendDigits(text, ofDay / 3_600_000, 2).append(':');
    appendDigits(text, ofDay / 60_000 % 60, 2).append(':');
    appendDigits(text, ofDay / 1000 % 60, 2).append('.');
    return appendDigits(text, ofDay % 1000, 3).append("\"}").toString();
  }

  private static StringBuilder appendDigits(StringBuilder text, int value, int width) {
    String digits = Integer.toString(value);
    return text.append("000", 0, width - digits.length()).append(digits);
  }

  private static String pick(List<String> choices, SplittableRandom random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
