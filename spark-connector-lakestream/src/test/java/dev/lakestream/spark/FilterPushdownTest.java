package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.metric;
import static dev.lakestream.spark.Lake.text;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pushdown never changes a result, and does skip data. */
@Timeout(300)
class FilterPushdownTest {
  private static final long SEED = Long.getLong("seed", 20260131);
  private static final int FILTERS = Integer.getInteger("filters", 60);
  private static final int FILES = 8;
  private static final SparkSession SPARK = Lake.SPARK.newSession();

  /** {@code values} are ascending. Spark's cast from a string reads each as our JSON does. */
  private record Field(String name, String type, String sparkType, List<String> values) {
    Field(String name, String type, String sparkType, String values) {
      this(name, type, sparkType, List.of(values.split(";", -1)));
    }

    String literal(String value) {
      return type.equals("BYTES")
          ? "unbase64('" + value + "')"
          : "CAST('%s' AS %s)".formatted(value, sparkType);
    }

    String json(String value) {
      return type.matches("STRING|BYTES") || !value.matches("true|false|-?[0-9.]+(E-?[0-9]+)?")
          ? '"' + value + '"'
          : value;
    }
  }

  private static final String BIG = "9".repeat(34) + ".9999";
  private static final List<Field> TOP =
      List.of(
          new Field("b", "BOOLEAN", "BOOLEAN", "false;false;false;true;true;true"),
          new Field("t", "TINYINT", "TINYINT", "-128;-1;0;1;2;127"),
          new Field("sm", "SMALLINT", "SMALLINT", "-32768;-1;0;1;300;32767"),
          new Field("i", "INT", "INT", "-2147483648;-1;0;1;70000;2147483647"),
          new Field(
              "l",
              "BIGINT",
              "BIGINT",
              "-9223372036854775808;-1;0;1;9007199254740993;9223372036854775807"),
          new Field("f", "FLOAT", "FLOAT", "-Infinity;-0.1;-0.0;0.0;0.1;3.4028235E38;Infinity;NaN"),
          new Field("d", "DOUBLE", "DOUBLE", "-Infinity;-0.1;-0.0;0.0;4.9E-324;0.1;Infinity;NaN"),
          new Field(
              "n", "DECIMAL(9,2)", "DECIMAL(9,2)", "-9999999.99;-0.01;0.00;0.01;1.00;9999999.99"),
          new Field(
              "w",
              "DECIMAL(38,4)",
              "DECIMAL(38,4)",
              "-" + BIG + ";-0.0129;0.0000;0.0128;1.0000;" + BIG),
          new Field(
              "dt",
              "DATE",
              "DATE",
              "0001-01-01;1582-10-10;1969-12-31;1970-01-01;2026-01-31;9999-12-31"),
          new Field(
              "ntz",
              "TIMESTAMP(6)",
              "TIMESTAMP_NTZ",
              "0001-01-01 00:00:00;1969-12-31 23:59:59.999999;1970-01-01 00:00:00;1970-01-01 03:00:00;1970-01-01 05:30:00;9999-12-31 23:59:59.999999"),
          new Field(
              "ltz",
              "TIMESTAMP_LTZ(6)",
              "TIMESTAMP",
              "0001-01-02 00:00:00Z;1969-12-31 23:59:59.999999Z;1970-01-01 00:00:00Z;1970-01-01 03:00:00Z;1970-01-01 05:30:00Z;9999-12-30 23:59:59.999999Z"),
          new Field("s", "STRING", "STRING", ";A;B;a;a ;ab;" + "b".repeat(5000) + ";é;\uFFFD;😀"),
          new Field("bin", "BYTES", "BINARY", ";AA==;AAA=;fw==;gA==;//8="));
  private static final Field NESTED = new Field("r.x", "INT", "INT", "-5;-1;0;1;5;9");
  private static final Field DEEP = new Field("r.y.`z.z`", "STRING", "STRING", "a;b;c;d;e;f");
  private static final List<Field> FIELDS =
      Stream.concat(TOP.stream(), Stream.of(NESTED, DEEP)).toList();

  /** Each file, and each object of the WAL tail, holds a narrow range of each field's values. */
  @BeforeAll
  static void write() {
    // Compiling each of these one-off plans would take far longer than interpreting it.
    SPARK.conf().set("spark.sql.codegen.wholeStage", false);
    SPARK.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    Lake.create(
        "filtered",
        TOP.stream()
                .map(field -> field.name() + " " + field.type())
                .collect(Collectors.joining(", "))
            + ", r ROW<x INT, y ROW<`z.z` STRING>>, a ARRAY<INT>",
        2);
    Lake.create("filtered2", "id INT", 1);
    Lake.writeIds("filtered2", 0, 0, 3);
    Random random = new Random(SEED);
    for (int file = 0; file < FILES + 2; file++) {
      Map<Field, List<String>> ranges = new HashMap<>();
      for (Field field : FIELDS) {
        int size = field.values().size();
        int first = (file + FIELDS.indexOf(field)) % size;
        List<String> range = new ArrayList<>();
        field
            .values()
            .subList(first, Math.min(size, first + 1 + random.nextInt(2)))
            .forEach(value -> range.add(field.json(value)));
        if (random.nextInt(3) == 0) {
          range.add("null");
        }
        ranges.put(field, file == FIELDS.indexOf(field) % FILES ? List.of("null") : range);
      }
      List<Message> records = new ArrayList<>();
      for (int row = 0; row < 4; row++) {
        Message record =
            random.nextInt(20) == 0 ? Message.of(null) : Lake.message(json(ranges, random));
        records.add(record.withPartition(file % 2).withTimestamp(file * 1000L + row));
      }
      Lake.write("filtered", records.toArray(Message[]::new));
      if (file < FILES && file % 2 == 1) {
        Lake.compact("filtered");
      }
    }
    assertThat(table(true).count()).as("no dead letter").isEqualTo(4 * (FILES + 2));
  }

  @Test
  void randomFiltersGiveTheSameRowsWithPushdownOnAndOff() {
    Random random = new Random(SEED);
    List<Field> fields = Stream.concat(FIELDS.stream(), positions("_stream_")).toList();
    List<String> filters = Stream.generate(() -> filter(fields, random, 2)).limit(FILTERS).toList();

    assertSameRowsForFewerBytes(filters, table(true), table(false), "_stream_");
  }

  @Test
  void soDoFiltersOnRawRecords() {
    Random random = new Random(SEED);
    Field topic =
        new Field(
            "topic", "STRING", "STRING", "DEFAULT.FILTERED;default.filtered;default.filtered2;x");
    List<Field> fields = Stream.concat(positions(""), Stream.of(topic)).toList();
    List<String> filters =
        Stream.generate(() -> filter(fields, random, 2)).limit(FILTERS / 3).toList();

    assertSameRowsForFewerBytes(filters, raw(true), raw(false), "");
  }

  @Test
  void eachTypeSkipsStoredData() {
    for (Field field : FIELDS) {
      // With the test for null that Spark would add, the files of nulls alone would make this pass.
      Dataset<Row> query =
          table(true).where(field.name() + " <=> " + field.literal(field.values().get(1)));
      Dataset<Row> notNull = table(true).where(field.name() + " IS NOT NULL");
      assertThat(rowsScanned(query)).as(field.name()).isLessThan(rowsScanned(notNull));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          topic = 'default.filtered2'           | 40
          partition = 1                         | 23
          offset >= 16                          | 35
          timestamp < timestamp_millis(2000)    | 35
          """)
  void theIndexPrunesRawRecords(String filter, long pruned) {
    Dataset<Row> query = raw(true).where(filter).select("offset");

    assertThat(text(query)).hasSize((int) (43 - pruned));
    assertThat(metric(query, "offsetsPruned")).isEqualTo(pruned);
    assertThat(query.queryExecution().executedPlan().toString()).contains("PushedFilters");
  }

  private static void assertSameRowsForFewerBytes(
      List<String> filters, Dataset<Row> on, Dataset<Row> off, String prefix) {
    long saved = 0;
    for (int from = 0; from < filters.size(); from += 20) {
      List<String> some = filters.subList(from, Math.min(filters.size(), from + 20));
      Dataset<Row> pushed = matches(some, on, prefix);
      Dataset<Row> plain = matches(some, off, prefix);
      assertThat(text(pushed)).as("seed %d", SEED).containsExactlyInAnyOrderElementsOf(text(plain));
      assertThat(metric(plain, "offsetsPruned")).isZero();
      saved += metric(plain, "bytesFetched") - metric(pushed, "bytesFetched");
    }
    assertThat(saved).isPositive();
  }

  /** One job for many filters. Each row names the filter that kept it. */
  private static Dataset<Row> matches(List<String> filters, Dataset<Row> rows, String prefix) {
    return filters.stream()
        .map(
            filter ->
                rows.where(filter)
                    .select(
                        lit(filter.replace("b".repeat(5000), "b...")),
                        col(prefix + "partition"),
                        col(prefix + "offset")))
        .reduce(Dataset::union)
        .orElseThrow();
  }

  private static String filter(List<Field> fields, Random random, int depth) {
    return switch (depth == 0 ? 3 : random.nextInt(5)) {
      case 0 -> "NOT (" + filter(fields, random, depth - 1) + ")";
      case 1 ->
          "("
              + filter(fields, random, depth - 1)
              + " AND "
              + filter(fields, random, depth - 1)
              + ")";
      case 2 ->
          "("
              + filter(fields, random, depth - 1)
              + " OR "
              + filter(fields, random, depth - 1)
              + ")";
      default -> test(pick(fields, random), random);
    };
  }

  private static String test(Field field, Random random) {
    Supplier<String> value =
        () -> random.nextInt(15) == 0 ? "NULL" : field.literal(pick(field.values(), random));
    String name = field.name();
    String not = random.nextBoolean() ? " NOT" : "";
    String op = " " + pick(List.of("=", "<>", "<", "<=", ">", ">=", "<=>"), random) + " ";
    return switch (random.nextInt(8)) {
      case 0 -> name + " IS" + not + " NULL";
      case 1 ->
          name
              + not
              + Stream.generate(value)
                  .limit(random.nextBoolean() ? 2 : 30)
                  .collect(Collectors.joining(", ", " IN (", ")"));
      case 2 -> value.get() + op + name;
      case 3, 4 -> awkward(field, op, value.get(), random);
      default -> name + op + value.get();
    };
  }

  /** Tests whose meaning is not that of the stored order. */
  private static String awkward(Field field, String op, String value, Random random) {
    String name = field.name();
    return pick(
        switch (field.sparkType()) {
          case "STRING" ->
              List.of(
                  name + " COLLATE UTF8_LCASE" + op + value,
                  name + op + "'a' COLLATE UTF8_BINARY_RTRIM",
                  "startswith(" + name + ", " + value + ")",
                  "NOT startswith(" + name + ", " + value + ")",
                  "upper(" + name + ")" + op + value);
          case "TIMESTAMP_NTZ" ->
              List.of(name + op + "TIMESTAMP '1970-01-01 03:00:00'", name + op + "ltz");
          case "TIMESTAMP" ->
              List.of(
                  name + op + "TIMESTAMP_NTZ '1970-01-01 05:30:00'",
                  name + op + "DATE '1970-01-01'");
          case "DATE" -> List.of(name + op + "TIMESTAMP_NTZ '1970-01-01 00:00:01'");
          case "BOOLEAN" ->
              List.of(
                  name,
                  "r IS NULL",
                  "r.y IS NOT NULL",
                  "a IS NULL",
                  "get(a, 0) = 1",
                  "_stream_tombstone");
          case "BINARY" ->
              List.of("_stream_key IS NULL", "_stream_raw IS NULL", "_stream_raw IS NOT NULL");
          default ->
              List.of(
                  name + op + "0.005",
                  name + op + "0.1D",
                  name + op + "4294967296L",
                  name + op + "0");
        },
        random);
  }

  private static Stream<Field> positions(String prefix) {
    return Stream.of(
        new Field(prefix + "partition", "INT", "INT", "-1;0;1;2"),
        new Field(prefix + "offset", "BIGINT", "BIGINT", "-1;0;3;4;15;16;19;9223372036854775807"),
        new Field(
            prefix + "timestamp",
            "TIMESTAMP_LTZ(3)",
            "TIMESTAMP",
            "1970-01-01 00:00:00Z;1970-01-01 00:00:02.003Z;1970-01-01 00:00:02.0031Z;1970-01-01 00:00:07.9999Z;1970-01-01 00:00:08Z"));
  }

  private static String json(Map<Field, List<String>> ranges, Random random) {
    String deep =
        random.nextInt(6) == 0 ? "null" : "{\"z.z\":" + pick(ranges.get(DEEP), random) + "}";
    String nested =
        random.nextInt(6) == 0
            ? "null"
            : "{\"x\":" + pick(ranges.get(NESTED), random) + ",\"y\":" + deep + "}";
    return TOP.stream()
        .map(field -> '"' + field.name() + "\":" + pick(ranges.get(field), random))
        .collect(
            Collectors.joining(
                ",",
                "{",
                ",\"r\":" + nested + ",\"a\":" + pick(List.of("null", "[]", "[1]"), random) + "}"));
  }

  private static long rowsScanned(Dataset<Row> query) {
    Dataset<Row> offsets = query.select("_stream_offset");
    offsets.collectAsList();
    return metric(offsets, "numOutputRows");
  }

  private static Dataset<Row> table(boolean pushdown) {
    return SPARK.read().option("filterPushdown", pushdown).table("lake.default.filtered");
  }

  private static Dataset<Row> raw(boolean pushdown) {
    return SPARK
        .read()
        .format("lakestream")
        .options(Lake.OPTIONS)
        .option("subscribe", "filtered,filtered2")
        .option("filterPushdown", pushdown)
        .load();
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
