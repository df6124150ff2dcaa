package dev.lakestream.spark.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.scan.ReadOptions;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The checked options of a write. Those of Spark's Kafka sink are spelled the same. */
public final class WriteOptions {
  enum Guarantee {
    EXACTLY_ONCE,
    AT_LEAST_ONCE
  }

  enum Operation {
    WRITE,
    DELETE
  }

  private static final int MAX_APP_ID_LENGTH = Limit.CURSOR_NAME.most();

  private static final Option<Guarantee> GUARANTEE =
      Option.choice("deliveryGuarantee", Guarantee.EXACTLY_ONCE)
          .describedAs(
              "With `at-least-once`, each task publishes its own records: a retry repeats them, and a failed job leaves some. An attached warehouse needs it.");
  private static final Option<String> TXN_APP_ID =
      new Option<>(
              "txnAppId",
              "",
              "a name of 1 to " + MAX_APP_ID_LENGTH + " characters",
              WriteOptions::parseAppId)
          .describedAs("Batch only, with `txnVersion`: names a series of writes to a stream.");
  private static final Option<Long> TXN_VERSION =
      new Option<>(
              "txnVersion",
              "",
              "a whole number, 0 or more",
              text -> Objects.checkIndex(Long.parseLong(text), Long.MAX_VALUE))
          .describedAs(
              "The write commits only if this is above every version that its `txnAppId` has committed. Otherwise it succeeds and adds nothing.");
  private static final Option<Operation> OPERATION =
      Option.choice("operation", Operation.WRITE)
          .describedAs(
              "`delete` deletes each row's key from a table with a primary key, and ignores its other columns.");
  private static final Option<StreamId> TOPIC =
      streamName("topic")
          .describedAs(
              "The stream to write to, as `namespace.name`. It overrides a `topic` column.");
  private static final Option<StreamId> STREAM =
      streamName("stream").describedAs("Another name for `topic`.");

  /** What every write takes. */
  public static final List<Option<?>> COMMON = List.of(GUARANTEE, TXN_APP_ID, TXN_VERSION);

  /** What only a write to a catalog's table takes. */
  public static final List<Option<?>> TABLE = List.of(OPERATION);

  /** What only the {@code lakestream} format takes, beside the warehouse's options. */
  public static final List<Option<?>> FORMAT = List.of(TOPIC, STREAM);

  // Spark applies these to a streaming query itself, and passes them on all the same.
  private static final List<String> OF_THE_QUERY =
      List.of("checkpointLocation", "queryName", "asyncProgressTrackingEnabled");

  private static final Map<String, String> INSTEAD =
      Map.of(
          "kafka.partitioner.class",
              "Keys pick partitions as with Kafka's default partitioner; to choose them yourself, add a 'partition' column.",
          "kafka.compression.type", "Set the stream's option 'wal.compression' instead.",
          "kafka.transactional.id",
              "Writes are exactly once without it; 'txnAppId' and 'txnVersion' make a batch job safe to repeat.");

  private final Map<String, String> options;

  private WriteOptions(Map<String, String> options) {
    this.options = options;
    if (has(TXN_APP_ID) != has(TXN_VERSION)) {
      throw INVALID.error("Options 'txnAppId' and 'txnVersion' go together. Set both, or neither.");
    }
    Stream.of(COMMON, TABLE, FORMAT)
        .flatMap(List::stream)
        .filter(this::has)
        .forEach(option -> option.get(options));
    if (has(TXN_APP_ID) && !isExactlyOnce()) {
      throw INVALID.error(
          "Option 'txnAppId' would have no effect on an at-least-once write. Remove it, or 'deliveryGuarantee'.");
    }
    if (has(TOPIC) && has(STREAM)) {
      throw INVALID.error("Options 'topic' and 'stream' mean the same. Remove one.");
    }
  }

  static WriteOptions ofTable(StreamId stream, Map<String, String> given) {
    List<String> known = keys(TABLE, List.of());
    Map<String, String> options = ReadOptions.respell(given, known);
    checkKnown(options.keySet(), known, "a write to stream " + stream);
    return new WriteOptions(options);
  }

  static WriteOptions ofFormat(Map<String, String> given) {
    List<String> known = keys(FORMAT, WarehouseConfig.KEYS);
    Map<String, String> options = ReadOptions.respell(given, known);
    checkKnown(
        options.keySet().stream().filter(key -> !WarehouseConfig.isKey(key)).toList(),
        known,
        "a write in the lakestream format");
    return new WriteOptions(options);
  }

  WarehouseConfig warehouse() {
    return WarehouseConfig.pickedFrom(options);
  }

  boolean isExactlyOnce() {
    return GUARANTEE.get(options) == Guarantee.EXACTLY_ONCE;
  }

  boolean deletes() {
    return OPERATION.get(options) == Operation.DELETE;
  }

  @Nullable StreamId topic() {
    return has(TOPIC) ? TOPIC.get(options) : has(STREAM) ? STREAM.get(options) : null;
  }

  @Nullable String txnAppId() {
    return has(TXN_APP_ID) ? TXN_APP_ID.get(options) : null;
  }

  long txnVersion() {
    return has(TXN_VERSION) ? TXN_VERSION.get(options) : 0;
  }

  void checkForBatch() {
    for (String key : OF_THE_QUERY) {
      if (options.containsKey(key)) {
        throw INVALID.error("Option '%s' would have no effect on a batch write. Remove it.", key);
      }
    }
  }

  void checkForStreaming() {
    if (has(TXN_APP_ID)) {
      throw INVALID.error(
          "Options 'txnAppId' and 'txnVersion' are for batch writes. Remove them: a streaming query commits each of its batches once.");
    }
  }

  private boolean has(Option<?> option) {
    return options.containsKey(option.key());
  }

  private static List<String> keys(List<Option<?>> own, List<String> more) {
    return Stream.of(
            Stream.concat(COMMON.stream(), own.stream()).map(Option::key).toList(),
            OF_THE_QUERY,
            more)
        .flatMap(List::stream)
        .toList();
  }

  private static void checkKnown(Collection<String> keys, List<String> known, String owner) {
    for (String key : keys) {
      String lowerCase = key.toLowerCase(Locale.ROOT);
      if (lowerCase.startsWith("kafka.")) {
        throw INVALID.error(
            "Cannot use option '%s': streams are written to their store, with no Kafka broker or client. %s",
            key, INSTEAD.getOrDefault(lowerCase, "Remove it; 'warehouse' says where they are."));
      }
      // How Spark passes partitionBy and clusterBy.
      if (key.equals("__partition_columns") || key.equals("__clustering_columns")) {
        throw INVALID.error(
            "Cannot use partitionBy or clusterBy for %s: a record's key picks its partition. Add a 'key' or a 'partition' column instead.",
            owner);
      }
    }
    Option.checkKnown(keys, known, owner);
  }

  private static String parseAppId(String text) {
    UserNames.check(text, Limit.CURSOR_NAME, "txnAppId");
    return text;
  }

  private static Option<StreamId> streamName(String key) {
    return new Option<>(key, "", "one stream's name, such as shop.orders", StreamId::parse);
  }
}
