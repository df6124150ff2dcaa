package dev.lakestream.internal.limit;

import static dev.lakestream.api.LakestreamException.Kind.ALREADY_EXISTS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.registry.RegistryClient;
import dev.lakestream.internal.registry.SchemaRegistry;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.RowEncoder;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.Failures;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.ScratchWarehouse;
import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.TestWarehouse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import org.apache.iceberg.catalog.TableIdentifier;

/** A name works whole and apart from all others, or is refused as invalid. */
@PropertyDefaults(tries = 1, shrinking = ShrinkingMode.OFF)
class NamesTest {
  private static final List<String> PIECES =
      List.of(
          "a",
          "A",
          "i",
          "ı",
          "_",
          "-",
          ".",
          "..",
          "/",
          "../",
          "\\",
          "'",
          "\"",
          "`",
          "%",
          "%2F",
          "+",
          " ",
          "*",
          "?",
          "#",
          ";",
          ",",
          "=",
          "$",
          ":",
          "~",
          "\0",
          "\n",
          "\177",
          "é",
          "É",
          "e\u0301",
          "名",
          "\uffff",
          "𐐀",
          "\ud800",
          "\udc00",
          "' OR '1'='1");

  /** Bytes in which Oxia's order, SQLite's and Java's agree, and that no store takes for syntax. */
  private static final String PLAIN_RECORD_PATH = "[A-Za-z0-9/._*+%-]+";

  private static final String PLAIN_OBJECT_KEY = "([A-Za-z0-9_-][A-Za-z0-9._-]{0,200}/?)+";

  /** Each piece alone, and some mixtures. */
  private static Set<String> names(long seed, int mixtures) {
    Random random = new Random(seed);
    Set<String> names = new LinkedHashSet<>(PIECES);
    names.add("");
    for (int left = mixtures * Integer.getInteger("fuzz.factor", 1); left > 0; left--) {
      int choices = random.nextBoolean() ? 8 : PIECES.size();
      names.add(
          random
              .ints(2 + random.nextInt(3), 0, choices)
              .mapToObj(PIECES::get)
              .collect(Collectors.joining()));
    }
    return names;
  }

  private static List<String> accepted(Collection<String> names, Consumer<String> use) {
    List<String> accepted = new ArrayList<>();
    for (String name : names) {
      try {
        use.accept(name);
        accepted.add(name);
      } catch (LakestreamException e) {
        assertThat(e.kind()).as(e.getMessage()).isEqualTo(INVALID);
      }
    }
    assertThat(accepted).contains("a", "名").doesNotContain("", "\ud800");
    return accepted;
  }

  private static Warehouse checkingPaths(TestWarehouse warehouse) {
    return warehouse.throughMetadata(
        store ->
            new ForwardingMetadataStore(store) {
              @Override
              public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
                assertThat(key.path()).matches(PLAIN_RECORD_PATH);
                assertThat(key.parent())
                    .matches("/lakestream/(namespaces|writers|(streams|cursors|staging)/[^/]+)/");
                return super.putIf(key, value, expectedVersion);
              }
            });
  }

  @Property(seed = "1")
  void namespacesAndStreams(@ForAll long seed) {
    try (ScratchWarehouse scratch = new ScratchWarehouse()) {
      Warehouse warehouse = checkingPaths(scratch.warehouse);
      StreamSpec spec = StreamSpec.of("id INT", Map.of("partitions", "1", "table.formats", "none"));
      Set<String> names = names(seed, 60);
      List<String> namespaces =
          accepted(names, name -> warehouse.namespaces().create(name, Map.of("is", name)));
      List<String> streams =
          accepted(names, name -> warehouse.streams().create(new StreamId("a", name), spec));

      for (String name : names) {
        assertThat(warehouse.namespaces().exists(name))
            .as(name)
            .isEqualTo(namespaces.contains(name));
      }
      for (String name : namespaces) {
        assertThat(warehouse.namespaces().properties(name)).containsEntry("is", name);
        assertThat(warehouse.streams().list(name)).hasSize(name.equals("a") ? streams.size() : 0);
      }
      assertThat(warehouse.namespaces().list())
          .containsAll(namespaces)
          .hasSize(namespaces.size() + 1);
      List<StreamDescriptor> listed = warehouse.streams().listAll();
      assertThat(listed)
          .map(stream -> stream.id().name())
          .containsExactlyInAnyOrderElementsOf(streams);
      assertThat(listed)
          .allMatch(stream -> StreamId.parse(stream.id().toString()).equals(stream.id()));
      // As a file system that ignores case sees them.
      assertThat(listed)
          .map(stream -> stream.folder().toLowerCase(Locale.ROOT))
          .doesNotHaveDuplicates()
          .allMatch(folder -> folder.matches("tables/a/[a-z0-9_-]+"));
    }
  }

  @Property(seed = "2")
  void cursorsAndWriters(@ForAll long seed) {
    try (ScratchWarehouse scratch = new ScratchWarehouse()) {
      StreamDescriptor stream = scratch.warehouse.create("s", "id INT", "table.formats", "none");
      Warehouse warehouse = checkingPaths(scratch.warehouse);
      List<String> names = List.copyOf(names(seed, 40));
      Cursors cursors = new Cursors(warehouse.storage(), stream.log(0));
      List<String> stored = accepted(names, name -> cursors.store(name, names.indexOf(name)));
      assertThat(cursors.fetchAll())
          .isEqualTo(
              stored.stream()
                  .collect(Collectors.toMap(name -> name, name -> (long) names.indexOf(name))));
      assertThat(new Cursors(warehouse.storage(), stream.log(1)).fetchAll()).isEmpty();

      // Spark's txnAppId and query id become these. Two that shared a record would lose a write.
      List<String> writers =
          accepted(
              names,
              name ->
                  assertThat(warehouse.transactions().begin(name, List.of()).commit(0, List.of()))
                      .as(name)
                      .isTrue());
      assertThat(writers).isEqualTo(stored);
    }
  }

  @Property(seed = "3")
  void subjects(@ForAll long seed) {
    try (StubRegistry stub = new StubRegistry()) {
      SchemaRegistry registry = RegistryClient.of(Map.of("schema-registry.url", stub.url()));
      List<String> subjects =
          accepted(
              names(seed, 10),
              name -> {
                UserNames.check(name, Limit.OTHER_NAME, "subject name");
                int id = stub.register(name, "JSON", "{\"title\":\"" + UUID.randomUUID() + "\"}");
                assertThat(registry.latest(name))
                    .as(name)
                    .contains(new SchemaRegistry.Version(1, id));
              });
      assertThat(subjects).contains("/", "../", "?", "#", "%2F").doesNotContain(".", "..");
    }
  }

  @Property(seed = "4")
  void columns(@ForAll long seed) {
    List<Column> fields = new ArrayList<>();
    accepted(
        names(seed, 10),
        name -> {
          Column field = Column.of(name, ColumnType.INT, true);
          StreamSchema.create(Stream.concat(fields.stream(), Stream.of(field)).toList());
          fields.add(field);
        });
    List<Column> columns =
        Stream.concat(fields.stream(), Stream.of(Column.of("row", ColumnType.row(fields), true)))
            .toList();
    assertThat(ColumnParser.parse(Column.toSql(columns))).isEqualTo(columns);
    for (Column field : fields) {
      assertThat(new ColumnEdits(fields).drop(List.of(field.name())).columns())
          .doesNotContain(field);
    }

    try (ScratchWarehouse scratch = new ScratchWarehouse()) {
      TestWarehouse warehouse = scratch.warehouse;
      for (String format : List.of("json", "avro", "protobuf")) {
        String tables = format.equals("json") ? "iceberg,delta" : "none";
        StreamId id =
            warehouse
                .create(
                    format,
                    Column.toSql(columns),
                    "partitions",
                    "1",
                    "format",
                    format,
                    "table.formats",
                    tables)
                .id();
        StreamDescriptor stream = warehouse.sound().streams().load(id);
        assertThat(Column.toSql(stream.schema().columns())).isEqualTo(Column.toSql(columns));
        List<Object> row = writeNumbers(warehouse, stream);
        warehouse.sound().materializer().compactAll(stream);
        assertThat(warehouse.rows(stream, 0, stream.schema().userTableColumns(), ScanListener.NONE))
            .containsExactly(row);
      }
      assertThat(warehouse.table("json").schema().columns())
          .map(field -> field.name())
          .containsAll(fields.stream().map(Column::name).toList());
      assertThat(warehouse.tableColumn("json", "../"))
          .containsExactly(fields.indexOf(Column.of("../", ColumnType.INT, true)));
    }
  }

  /** One row, in which each field holds its place. */
  private static List<Object> writeNumbers(TestWarehouse warehouse, StreamDescriptor stream) {
    RowEncoder encoder = new RowEncoder(stream);
    int count = encoder.row().fieldCount() - 1;
    StructVector inner = (StructVector) encoder.row().field(count);
    for (int place = 0; place < count; place++) {
      ((LongVector) encoder.row().field(place)).append(place);
      ((LongVector) inner.field(place)).append(place);
    }
    inner.finishRow();
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      encoder.writeRow(writer, 0, 1, List.of());
      writer.flush();
    }
    List<Long> numbers = LongStream.range(0, count).boxed().toList();
    return Stream.<Object>concat(numbers.stream(), Stream.of(numbers)).toList();
  }

  @Example
  void namesThatLikeOrAFolderWouldConfuseKeepTheirOwnTables() {
    try (ScratchWarehouse scratch = new ScratchWarehouse()) {
      TestWarehouse warehouse = scratch.warehouse;
      List<StreamDescriptor> streams = new ArrayList<>();
      for (String name : List.of("aXb.t", "a_b.t", "A_B.t", "é.a.b", "É.a_b", "名.history")) {
        warehouse.api().createNamespace(StreamId.parse(name).namespace(), Map.of());
        streams.add(warehouse.create(name, "id INT", "partitions", "1"));
      }
      warehouse.api().dropStream(streams.remove(1).id());

      for (StreamDescriptor stream : streams) {
        assertThat(
                warehouse
                    .iceberg()
                    .loadTable(TableIdentifier.of(stream.id().namespace(), stream.id().name()))
                    .location())
            .endsWith(stream.folder());
      }
      assertThat(warehouse.storage().objects().list("tables"))
          .map(ObjectStore.Listed::key)
          .allMatch(key -> key.matches(PLAIN_OBJECT_KEY));
    }
  }

  @Example
  void aCatalogThatIgnoresCaseLosesNoTable() throws SQLException {
    try (ScratchWarehouse scratch = new ScratchWarehouse()) {
      TestWarehouse warehouse = scratch.warehouse;
      StreamDescriptor first = warehouse.create("orders", "id INT");
      try (Connection sqlite =
              DriverManager.getConnection("jdbc:sqlite:" + warehouse.folder.resolve("iceberg.db"));
          Statement sql = sqlite.createStatement()) {
        sql.execute("ALTER TABLE iceberg_tables RENAME COLUMN table_name TO exact");
        sql.execute("ALTER TABLE iceberg_tables ADD COLUMN table_name TEXT COLLATE NOCASE");
        sql.execute("UPDATE iceberg_tables SET table_name = exact");
      }

      Failures.assertFails(
          ALREADY_EXISTS, () -> warehouse.create("Orders", "id INT"), "another table");
      assertThat(warehouse.table("orders").location()).endsWith(first.folder());
    }
  }
}
