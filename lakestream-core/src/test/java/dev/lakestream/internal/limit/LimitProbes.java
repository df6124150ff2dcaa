package dev.lakestream.internal.limit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lakestream.api.Header;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.Message;
import dev.lakestream.api.Position;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.codec.ExternalSchema;
import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.compact.LastErrors;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.registry.RegistryClient;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.wal.BatchBuilder;
import dev.lakestream.internal.wal.BatchReader;
import dev.lakestream.internal.wal.Compression;
import dev.lakestream.testing.Allocation;
import dev.lakestream.testing.Mutations;
import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.TestWarehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/** Tries each limit from both sides. {@link LimitsTest} runs it under a small heap. */
final class LimitProbes {
  private static final long MOST_BYTES_FOR_A_REFUSAL = 24 << 20;

  private final TestWarehouse warehouse;
  private final StubRegistry registry;
  private final StreamCatalog api;
  private int streams;

  /** Prepares input of a size, which is not measured, and returns the step that takes it in. */
  private interface Probe extends IntFunction<Runnable> {}

  private LimitProbes(TestWarehouse warehouse, StubRegistry registry) {
    this.warehouse = warehouse;
    this.registry = registry;
    this.api = warehouse.api();
  }

  public static void main(String[] arguments) throws IOException {
    try (StubRegistry registry = new StubRegistry();
        TestWarehouse warehouse =
            new TestWarehouse(
                Path.of(arguments[0]),
                RegistryClient.of(Map.of("schema-registry.url", registry.url())))) {
      LimitProbes probes = new LimitProbes(warehouse, registry);
      for (Limit limit : Limit.values()) {
        for (Probe probe : probes.of(limit)) {
          probe.apply(limit.most()).run();
          assertRefused(limit, probe.apply(limit.most() + 1));
          // Sizes in bytes are as far out as the heap allows already.
          if (limit.most() <= 20_000) {
            assertRefused(limit, probe.apply(100_000));
          }
        }
        System.out.println("holds: " + limit);
      }
    }
  }

  private static void assertRefused(Limit limit, Runnable step) {
    Throwable[] refusal = {null};
    long allocated = Allocation.of(() -> refusal[0] = catchThrowable(step::run));
    assertThat(refusal[0])
        .as(limit.name())
        .isInstanceOfAny(LakestreamException.class, BadRecordException.class);
    assertThat(refusal[0].getMessage().replace(",", ""))
        .hasSizeLessThan(1000)
        .containsAnyOf(limit.amount().replace(",", ""), " " + limit.most());
    // A schema is parsed before its types can be counted.
    assertThat(allocated)
        .as(limit.name())
        .isLessThan(MOST_BYTES_FOR_A_REFUSAL * (limit.name().startsWith("SCHEMA") ? 4 : 1));
  }

  private List<Probe> of(Limit limit) {
    return switch (limit) {
      case RECORD_BYTES -> List.of(this::record);
      case RECORD_HEADERS ->
          List.of(
              count ->
                  roundTrip(
                      "value BYTES",
                      "raw",
                      Message.of(new byte[1])
                          .withHeaders(Collections.nCopies(count, new Header("h", null)))));
      case BATCH_BYTES ->
          Stream.of(
                  CompressionType.GZIP,
                  CompressionType.SNAPPY,
                  CompressionType.LZ4,
                  CompressionType.ZSTD)
              .<Probe>map(codec -> size -> batchOfSize(codec, size))
              .toList();
      case BATCH_ITEMS ->
          List.of(
              count -> batchOf(count, List.of()),
              count -> batchOf(1, Collections.nCopies(count, new Header("", null))));
      case JSON_DEPTH ->
          List.of(
              depth ->
                  decode(
                      SchemaType.JSON,
                      "{'properties':{'a':{}}}",
                      "{\"a\":" + "[".repeat(depth - 1) + "]".repeat(depth - 1) + "}"));
      // Each step down is a record and a union.
      case AVRO_DEPTH ->
          List.of(
              depth ->
                  decode(
                      SchemaType.AVRO,
                      avro("R", "['null','R']"),
                      "\2".repeat((depth - 1) / 2) + "\0"));
      case AVRO_EMPTY_ITEMS ->
          List.of(
              count ->
                  decode(
                      SchemaType.AVRO,
                      avro("R", "{'type':'array','items':'null'}"),
                      "\2".repeat(count) + "\0"));
      case PROTOBUF_DEPTH ->
          List.of(
              depth ->
                  decode(
                      SchemaType.PROTOBUF,
                      "message M { optional int32 a = 1; }",
                      "\23".repeat(depth) + "\24".repeat(depth)));
      case PARTITIONS ->
          List.of(
              count ->
                  () ->
                      api.createStream(
                          newId(),
                          "id INT",
                          Map.of("partitions", "" + count, "table.formats", "none")));
      case FIELDS ->
          List.of(
              count ->
                  roundTrip(
                      join(count, i -> "c" + i + (i % 2 == 0 ? " INT" : " STRING"), ","),
                      "json",
                      json("{\"c0\":1}")),
              count -> {
                List<Column> columns =
                    IntStream.range(0, count)
                        .mapToObj(i -> Column.of("c" + i, ColumnType.INT, true))
                        .toList();
                return () -> StreamSchema.create(columns);
              });
      case TYPE_DEPTH ->
          List.of(
              depth ->
                  roundTrip(
                      "a " + "ROW<a ".repeat(depth - 1) + "INT" + ">".repeat(depth - 1),
                      "json",
                      json("{\"a\":".repeat(depth) + "1" + "}".repeat(depth))),
              depth -> {
                ColumnType type =
                    Stream.iterate(ColumnType.INT, inner -> ColumnType.array(inner, true))
                        .skip(depth - 1)
                        .findFirst()
                        .orElseThrow();
                return () -> StreamSchema.create(List.of(Column.of("a", type, true)));
              });
      case CATALOG_RECORD_BYTES ->
          List.of(
              size ->
                  withText(
                      size,
                      text ->
                          warehouse
                              .sound()
                              .streams()
                              .create(
                                  newId(),
                                  new StreamSpec(
                                      List.of(Column.of("a", ColumnType.INT, true)),
                                      Map.of("table.formats", "none"),
                                      text,
                                      Map.of()))),
              size ->
                  withText(
                      size,
                      text ->
                          warehouse
                              .sound()
                              .streams()
                              .alter(
                                  create("a INT", "json").id(),
                                  edits -> edits.comment(List.of("a"), text),
                                  UnaryOperator.identity())),
              size ->
                  withText(
                      size, text -> api.replaceNamespaceProperties("default", Map.of("a", text))));
      case SCHEMA_CHARACTERS ->
          List.of(size -> parse(SchemaType.AVRO, " ".repeat(size - 5) + "'int'"));
      case SCHEMA_REFERENCES -> List.of(this::references);
      case SCHEMA_DEPTH ->
          List.of(
              depth ->
                  parse(
                      SchemaType.AVRO,
                      "{'type':'array','items':".repeat(Math.min(depth, 900))
                          + "'int'"
                          + "}".repeat(Math.min(depth, 900))),
              depth ->
                  parse(
                      SchemaType.JSON,
                      "{'properties':{'a':".repeat(Math.min(depth, 400) - 1)
                          + "{}"
                          + "}}".repeat(Math.min(depth, 400) - 1)),
              depth ->
                  parse(
                      SchemaType.PROTOBUF,
                      depth < 1000
                          ? join(
                              depth,
                              i ->
                                  "message M%d { optional %s a = 1; }"
                                      .formatted(i, i + 1 < depth ? "M" + (i + 1) : "int32"),
                              "")
                          : "message M {".repeat(depth) + "}".repeat(depth)));
      // A short text, whose rows of 99 fields each count once more as a field.
      case SCHEMA_FIELDS ->
          List.of(
              count ->
                  parse(
                      SchemaType.PROTOBUF,
                      "message M {"
                          + join(count / 100, i -> "optional R r%d = %d;".formatted(i, i + 1), "")
                          + (count % 100 == 0 ? "" : "optional int32 x = 9999;")
                          + "} message R {"
                          + join(99, i -> "optional int32 f%d = %d;".formatted(i, i + 1), "")
                          + "}"));
      case STREAM_NAME ->
          List.of(
              length -> () -> api.createNamespace("名".repeat(length), Map.of()),
              length ->
                  () ->
                      api.createStream(
                          new StreamId("名".repeat(limit.most()), "𐐀".repeat(length)),
                          "id INT",
                          Map.of()));
      case COLUMN_NAME ->
          List.of(length -> () -> create("r ROW<" + "é".repeat(length - 2) + " INT>", "json"));
      case CURSOR_NAME ->
          List.of(
              length ->
                  () ->
                      new Cursors(warehouse.storage(), create("a INT", "json").log(0))
                          .store("名".repeat(length), 0));
      case OTHER_NAME ->
          List.of(
              length ->
                  () -> api.replaceNamespaceProperties("default", Map.of("名".repeat(length), "")),
              length -> {
                registry.registerAvro("s".repeat(length), "{'name':'id','type':'int'}");
                return () ->
                    api.createStream(
                        newId(),
                        "",
                        Map.of("subject", "s".repeat(length), "table.formats", "none"));
              });
      case MANIFEST_BYTES -> List.of(LimitProbes::manifest);
    };
  }

  private StreamId newId() {
    return StreamId.parse("s" + streams++);
  }

  private StreamDescriptor create(String columns, String format) {
    return warehouse.create(
        newId().name(), columns, "partitions", "1", "format", format, "table.formats", "none");
  }

  private static Message json(String text) {
    return Message.of(text.getBytes(UTF_8));
  }

  private static String join(int count, IntFunction<String> part, String separator) {
    return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(separator));
  }

  /**
   * Compaction holds a record many times over, so in this heap it is given one of half the size.
   */
  private Runnable record(int size) {
    byte[] value = new byte[size];
    new Random(1).nextBytes(value);
    return () -> {
      StreamDescriptor stream = create("value BYTES", "raw");
      write(stream, Message.of(value));

      roundTrip("value BYTES", "raw", Message.of(Arrays.copyOf(value, size / 2))).run();
    };
  }

  private void write(StreamDescriptor stream, Message message) {
    try (StreamWriter writer = api.openWriter(stream.id())) {
      CompletableFuture<Position> unused = writer.write(message);
    }
    assertHolds(stream, message);
  }

  /** Into a stream with an Iceberg table, and back from the WAL and from Parquet. */
  private Runnable roundTrip(String columns, String format, Message message) {
    return () -> {
      StreamDescriptor stream =
          warehouse.create(
              newId().name(), columns, "partitions", "1", "format", format, "bad-records", "fail");
      write(stream, message);
      warehouse.sound().materializer().compactAll(stream);
      assertHolds(stream, message);
    };
  }

  private void assertHolds(StreamDescriptor stream, Message message) {
    StreamRecord record = warehouse.records(stream, 0).get(0);
    assertThat(Arrays.equals(record.value(), message.value())).isTrue();
    assertThat(record.headers()).hasSameSizeAs(message.headers());
  }

  private static Runnable batchOfSize(CompressionType codec, int size) {
    int aroundTheValue = 13;
    byte[] batch =
        Utils.toArray(
            MemoryRecords.withRecords(
                    org.apache.kafka.common.compress.Compression.of(codec).build(),
                    new SimpleRecord(1, new byte[size - aroundTheValue]))
                .buffer());
    return () ->
        assertThat(new BatchReader(batch, 0, batch.length, 0).next().values().length(0))
            .isEqualTo(size - aroundTheValue);
  }

  private static Runnable batchOf(int records, List<Header> headers) {
    BatchBuilder builder = new BatchBuilder();
    IntStream.range(0, records).forEach(i -> builder.append(1, null, 0, null, 0, headers));
    byte[] batch = builder.finish(Compression.LZ4).payload();
    return () ->
        assertThat(new BatchReader(batch, 0, batch.length, 0).next().size()).isEqualTo(records);
  }

  private static String avro(String name, String fieldType) {
    return "{'type':'record','name':'"
        + name
        + "','fields':[{'name':'a','type':"
        + fieldType
        + "}]}";
  }

  private static Runnable decode(SchemaType type, String text, String record) {
    ExternalSchema schema = ExternalSchema.of(type, text.replace('\'', '"'));
    byte[] bytes = record.getBytes(UTF_8);
    return () ->
        schema.codec().decode(bytes, 0, bytes.length, StructVector.of(schema.columns(), 1));
  }

  private static Runnable parse(SchemaType type, String text) {
    return ExternalSchema.of(type, text.replace('\'', '"'))::codec;
  }

  /** The rest of the record takes some bytes too, so the text alone is just under or just over. */
  private static Runnable withText(int size, Consumer<String> store) {
    String text = "x".repeat(size > Limit.CATALOG_RECORD_BYTES.most() ? size : size - 1000);
    return () -> store.accept(text);
  }

  private Runnable references(int count) {
    registry.register("part", "JSON", "{}");
    StubRegistry.Reference[] references =
        IntStream.range(0, Math.min(count, 1000))
            .mapToObj(i -> new StubRegistry.Reference("r" + i, "part", 1))
            .toArray(StubRegistry.Reference[]::new);
    int id = registry.register("whole", "JSON", "{}", references);
    return () -> warehouse.storage().registry().schema("whole", id);
  }

  /** A small manifest, and then gzip members of white space. */
  private static Runnable manifest(int size) {
    byte[] json = StoredJson.write(new LastErrors.Failure("m", 1));
    int padding = size - json.length;
    byte[] mebibyte = Mutations.gzip(" ".repeat(1 << 20).getBytes(UTF_8));
    ByteBuilder file = new ByteBuilder(0);
    file.write(Mutations.gzip(json));
    IntStream.range(0, padding >> 20).forEach(i -> file.write(mebibyte));
    file.write(Mutations.gzip(" ".repeat(padding % (1 << 20)).getBytes(UTF_8)));
    byte[] bytes = file.toArray();
    return () -> Manifests.parse(bytes, LastErrors.Failure.class, "a manifest");
  }
}
