package dev.lakestream.internal.store;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.parquet.ParquetVectorWriter;
import dev.lakestream.internal.registry.RegistryClient;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.StoredForms.Form;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.Failures;
import dev.lakestream.testing.Fuzz;
import dev.lakestream.testing.JsonMutations;
import dev.lakestream.testing.Mutations;
import dev.lakestream.testing.Overlay;
import dev.lakestream.testing.ScratchWarehouse;
import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.TestWarehouse;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.junit.platform.commons.support.ReflectionSupport;

/** Every stored form, damaged and as a later release might write it. */
@PropertyDefaults(tries = 1, shrinking = ShrinkingMode.OFF)
class StoredFormsTest {
  private static StubRegistry registry;
  private static ScratchWarehouse scratch;
  private static StoredForms all;

  @BeforeContainer
  static void store() {
    registry = new StubRegistry();
    scratch =
        new ScratchWarehouse(RegistryClient.of(Map.of("schema-registry.url", registry.url())));
    StoredForms.fill(scratch.warehouse, registry);
    all = new StoredForms(scratch.warehouse);
  }

  @AfterContainer
  static void close() {
    scratch.close();
    registry.close();
  }

  /** The JSON of each metadata record and manifest, by the name of its form. */
  private static Map<String, byte[]> jsonForms() {
    Map<String, byte[]> json = new TreeMap<>();
    for (Form form : all.forms) {
      byte[] bytes = all.stored.get(all.keysOf(form).get(0));
      byte[] content = StoredForms.isManifest(bytes) ? Mutations.gunzip(bytes) : bytes;
      if (new String(content, UTF_8).startsWith("{\"formatVersion\"")) {
        json.put(form.name(), content);
      }
    }
    return json;
  }

  /** Most of the types are private, so each is found by its fields. */
  private static Class<? extends Record> typeOf(byte[] json, List<Class<?>> records) {
    Set<String> fields = new HashSet<>();
    JsonMutations.parse(json).fieldNames().forEachRemaining(fields::add);
    fields.removeAll(Set.of("formatVersion", "token"));
    return records.stream()
        .filter(
            type ->
                Stream.of(type.getRecordComponents())
                    .map(RecordComponent::getName)
                    .collect(Collectors.toSet())
                    .equals(fields))
        .findFirst()
        .orElseThrow()
        .asSubclass(Record.class);
  }

  @Property(seed = "1")
  void anIncompleteOrMalformedRecordIsRefusedByName(@ForAll long seed) {
    List<Class<?>> records =
        ReflectionSupport.findAllClassesInPackage(
            "dev.lakestream.internal", Class::isRecord, name -> !name.contains("Test"));
    jsonForms()
        .forEach(
            (name, json) -> {
              Class<? extends Record> type = typeOf(json, records);
              new Fuzz(name + " as JSON", seed, 150)
                  .naming("the source")
                  .run(
                      json,
                      JsonMutations::once,
                      input -> StoredJson.read(input, type, "the source"));
              byte[] manifest = Mutations.gzip(json);
              new Fuzz("gzipped JSON", seed, 30)
                  .naming("the source")
                  .guarded()
                  .run(
                      manifest,
                      Mutations::once,
                      input -> Manifests.parse(input, type, "the source"));
              eachLoss(
                  json,
                  damaged ->
                      Failures.assertFails(
                          CORRUPT, () -> StoredJson.read(damaged, type, name), name));
            });
  }

  /** Takes out each field at any depth, and gives each number and truth a null and a wrong type. */
  private static void eachLoss(byte[] json, Consumer<byte[]> check) {
    String text = new String(json, UTF_8);
    // The keys of maps are no fields. Here they are all numbers, paths or the names of options.
    Pattern.compile(
            "\"(?!token|owner|partitions|format\"|subject\":\"s\")([a-z][A-Za-z0-9]*)\":(-?\\d+|true|false)?")
        .matcher(text)
        .results()
        .forEach(
            field -> {
              check.accept(
                  (text.substring(0, field.start(1)) + "x" + text.substring(field.start(1)))
                      .getBytes(UTF_8));
              if (field.group(2) != null) {
                for (String value : List.of("null", "\"1\"", "1.5", "[]")) {
                  check.accept(
                      (text.substring(0, field.start(2)) + value + text.substring(field.end(2)))
                          .getBytes(UTF_8));
                }
              }
            });
  }

  @Example
  void nullsAndNegativeNumbersAreRefusedWhereTheyMeanNothing() {
    String stream = new String(jsonForms().get("stream"), UTF_8);
    Map.of(
            "\"incarnation\":\"[^\"]*\"",
            "\"incarnation\":null",
            "\"logIds\":\\[\\d+",
            "\"logIds\":[-1",
            "\"kind\":\"INT\"",
            "\"kind\":null",
            "\"partitions\":\"1\"",
            "\"partitions\":null")
        .forEach(
            (from, to) ->
                Failures.assertFails(
                    CORRUPT,
                    () ->
                        StoredJson.read(
                            stream.replaceFirst(from, to).getBytes(UTF_8),
                            StreamDescriptor.class,
                            "the source"),
                    "the source"));
  }

  /** What is accepted must not make its user fail in some other way. */
  @Property(seed = "2")
  void usingADamagedFormGivesAResultOrOurOwnError(@ForAll long seed) {
    Overlay overlay = new Overlay(all.warehouse.storage());
    Warehouse viewed = all.on(overlay.storage);
    for (Form form : all.forms.stream().filter(Form::onlyReads).toList()) {
      List<String> keys =
          all.keysOf(form).stream()
              .filter(key -> isRead(overlay, key, () -> form.use().apply(viewed)))
              .limit(2)
              .toList();
      assertThat(keys).as(form.name()).isNotEmpty();
      for (String key : keys) {
        byte[] valid = all.stored.get(key);
        // A changed name or id leads elsewhere, and the error then names what is missing there.
        Fuzz fuzz =
            new Fuzz(form.name() + " in use", seed, 40)
                .naming(key, "default.", "do not belong together", "is not an object key");
        Fuzz.Decoder use = overlay.reading(key, () -> form.use().apply(viewed));
        if (StoredForms.isManifest(valid)) {
          fuzz.run(valid, Mutations.insideGzip(JsonMutations::once), use);
        } else if (valid[0] == '{') {
          fuzz.run(valid, JsonMutations::once, use);
        } else {
          fuzz.guarded().run(valid, Mutations::inPlace, use);
        }
      }
    }
  }

  private static boolean isRead(Overlay overlay, String key, Callable<Object> use) {
    return catchThrowable(() -> overlay.reading(key, use).decode(new byte[] {1})) != null;
  }

  @Example
  void aNewerFormIsRefusedByNameAndLeftAlone() {
    Set<String> garbage = upkeep(new Overlay(all.warehouse.storage()), null).deleted;
    assertThat(garbage)
        .anyMatch(key -> key.startsWith("wal/2020/"))
        .anyMatch(key -> key.startsWith("manifests/writes/"));
    for (Form form : all.forms) {
      Overlay overlay = new Overlay(all.warehouse.storage());
      Warehouse viewed = all.on(overlay.storage);
      List<String> keys = all.keysOf(form);
      keys.forEach(key -> overlay.replaced.put(key, newer(key, all.stored.get(key))));
      assertRefused(
          form.name(),
          () -> requireNonNull(form.use().apply(viewed)),
          keys.stream().map(key -> key.replaceFirst("/_delta_log.*", "")).toList());

      upkeep(overlay, viewed);
      assertThat(garbage).as(form.name()).containsAll(overlay.deleted);
      assertThat(overlay.overwritten).as(form.name()).doesNotContainAnyElementsOf(keys);
      // A finished transaction's manifest goes with its objects, by a proof that needs no read.
      if (!form.name().equals("staging manifest")) {
        assertThat(overlay.deleted).as(form.name()).doesNotContainAnyElementsOf(keys);
      }
    }
  }

  /** Lets the cleaner and the followers do what they will. They may refuse. */
  private static Overlay upkeep(Overlay overlay, Warehouse opened) {
    Warehouse on = opened == null ? all.on(overlay.storage) : opened;
    on.cleaner().clean(Cleaner.MIN_GRACE, () -> false);
    Throwable failure = catchThrowable(() -> on.materializer().catchUp(all.stream));
    if (failure != null) {
      assertThat(failure).hasMessageContaining("Upgrade");
    }
    return overlay;
  }

  private static void assertRefused(String form, Runnable use, List<String> names) {
    Throwable refusal = catchThrowable(use::run);
    assertThat(refusal)
        .as(form)
        .hasFieldOrPropertyWithValue("kind", INVALID)
        .hasMessageContaining("Upgrade");
    assertThat(names).as(refusal.getMessage()).anyMatch(refusal.getMessage()::contains);
  }

  private static byte[] newer(String key, byte[] bytes) {
    if (StoredForms.isManifest(bytes)) {
      return Mutations.gzip(newer("", Mutations.gunzip(bytes)));
    } else if (key.endsWith(".parquet")) {
      int footer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
      return Mutations.splice(bytes, bytes.length - 9 - footer, 1, new byte[] {'2'});
    } else if (key.startsWith("wal/")) {
      return Mutations.splice(bytes, 7, 1, new byte[] {4});
    } else if (key.contains("/_delta_log/")) {
      return replace(bytes, "format-version\":\"1", "format-version\":\"2");
    }
    return bytes[0] == '{'
        ? "{\"layout\":[\"another\"],\"formatVersion\":2}".getBytes(UTF_8)
        : Mutations.splice(bytes, 1, 1, new byte[] {4});
  }

  private static byte[] replace(byte[] bytes, String from, String to) {
    return new String(bytes, ISO_8859_1).replace(from, to).getBytes(ISO_8859_1);
  }

  @Example
  void soAreNewerFormsInsideOthers() {
    Overlay overlay = new Overlay(all.warehouse.storage());
    for (IndexRecord record : all.warehouse.indexRecords(all.stream, 0)) {
      String key = record.key().toKey().path();
      Map<String, String> extras =
          record.isWal()
              ? Map.of("lakestream.wal", "2,other,fields")
              : Map.of("lakestream.compacted", "{\"formatVersion\":2}");
      overlay.replaced.put(key, record.value().withExtras(extras).toBytes());
      assertRefused(
          "extras",
          () -> new LogIndex(overlay.storage, all.stream.log(0)).find(record.baseOffset()),
          List.of(key));
    }

    ObjectStore objects = all.warehouse.storage().objects();
    String appends =
        Base64.getEncoder().encodeToString(Mutations.gzip("{\"formatVersion\":2}".getBytes(UTF_8)));
    List<Column> columns = List.of(StreamColumns.OFFSET);
    try (ParquetVectorWriter writer = new ParquetVectorWriter(objects, "newer.parquet", columns)) {
      writer.write(StructVector.wrap(List.of(LongVector.repeating(0, 1)), 1));
      ParquetObject file = writer.finish(Map.of("lakestream.appends", appends));
      CompactedRange range =
          new CompactedRange(0, 0, 0, 1, 0, file, null, List.of(), 1, 0, 0, 1, 0, 0);
      assertRefused("footer", () -> Append.fetchAll(objects, range), List.of(file.key()));
    }
  }

  @Example
  void aNewerIcebergTableIsNeitherRebuiltNorCleanedNorDropped() {
    try (ScratchWarehouse scratch = new ScratchWarehouse()) {
      TestWarehouse warehouse = scratch.warehouse;
      Warehouse sound = warehouse.sound();
      StreamDescriptor stream = warehouse.create("orders", "id INT", "partitions", "1");
      warehouse.write(stream, 0, "{\"id\":1}");
      warehouse.table("orders").updateProperties().set(TableFormat.VERSION_PROPERTY, "2").commit();
      List<String> table = List.of("Iceberg table default.orders");

      assertRefused("follow", () -> sound.materializer().compactAll(stream), table);
      assertRefused("rebuild", () -> sound.tables().rebuild(stream), table);
      assertRefused("drop", () -> sound.tables().drop(stream), table);
      assertThat(sound.cleaner().clean(Cleaner.MIN_GRACE, () -> false).failures().get(stream.ref()))
          .hasMessageContaining("Upgrade");
      assertThat(warehouse.table("orders").snapshots()).isEmpty();
    }
  }
}
