package dev.lakestream.internal.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.LakestreamException.Kind;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.local.LocalObjectStore;
import dev.lakestream.internal.store.s3.S3ObjectStore;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.servers.RestCatalogServer;
import dev.lakestream.testing.servers.S3Server;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.sqlite.JDBC;

class IcebergCatalogsTest {
  private static final TableIdentifier ORDERS = TableIdentifier.of("default", "orders");

  @TempDir Path folder;

  /** A catalog that is known only by its class name. */
  public static final class OtherCatalog extends JdbcCatalog {}

  /** A driver that DriverManager has never heard of. It quotes its address when it fails. */
  public static final class HiddenDriver extends JDBC {
    @Override
    public boolean acceptsURL(String url) {
      return url.startsWith("jdbc:hidden:");
    }

    @Override
    public Connection connect(String url, Properties settings) throws SQLException {
      if (!"right".equals(settings.getProperty("password"))) {
        throw new SQLException("Refused " + url + " with " + settings);
      }
      return JDBC.createConnection(url.replace("hidden", "sqlite"), new Properties());
    }
  }

  private TestWarehouse open(Path root, Map<String, String> aws, Map<String, String> given) {
    return new TestWarehouse(
        root,
        new LocalObjectStore(root),
        IcebergCatalogs.properties("file://" + root, null, aws, given));
  }

  private TestWarehouse open(Map<String, String> given) {
    return open(folder, Map.of(), given);
  }

  private static Map<String, String> rest(RestCatalogServer server, String token) {
    return Map.of("type", "rest", "uri", server.uri(), "token", token);
  }

  private static StreamDescriptor create(TestWarehouse warehouse) {
    return warehouse.create("orders", "id INT, at ROW<x INT>");
  }

  private static void add(TestWarehouse warehouse, StreamDescriptor stream, int id) {
    warehouse.write(stream, 0, "{\"id\":" + id + "}");
    warehouse.sound().materializer().compactAll(stream);
  }

  private static void assertKeepsATable(TestWarehouse warehouse) throws IOException {
    try (warehouse) {
      StreamDescriptor stream = create(warehouse);
      add(warehouse, stream, 1);
      add(warehouse, stream, 2);
      assertThat(warehouse.tableColumn("orders", "id")).containsExactlyInAnyOrder(1, 2);
      assertThat(
              warehouse
                  .table("orders")
                  .schema()
                  .sameSchema(IcebergSchemas.of(stream.schema().tableColumns())))
          .isTrue();
      warehouse.sound().streams().drop(stream.id());
      assertThat(warehouse.iceberg().tableExists(ORDERS)).isFalse();
    }
  }

  private static void assertFails(Kind kind, String text, Runnable call) {
    LakestreamException failure = catchThrowableOfType(LakestreamException.class, call::run);
    assertThat(failure).hasMessageContaining(text);
    assertThat(failure.kind()).isEqualTo(kind);
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).doesNotContain("hush");
  }

  @Test
  void restKeepsATableInS3() throws Exception {
    Map<String, String> s3 = S3Server.shared().options();
    String uri = S3Server.shared().newWarehouse();
    try (RestCatalogServer server = RestCatalogServer.start(uri, s3)) {
      server.requireToken("right");
      assertKeepsATable(
          new TestWarehouse(
              folder,
              S3ObjectStore.open(uri, s3),
              IcebergCatalogs.properties(uri, null, s3, rest(server, "right"))));
    }
  }

  @Test
  void aRestCommitWhoseReplyIsLostIsNotRepeated() throws Exception {
    try (RestCatalogServer server = RestCatalogServer.start(folder);
        TestWarehouse warehouse = open(rest(server, "any"))) {
      StreamDescriptor stream = create(warehouse);
      server.loseNextCommitReply();
      add(warehouse, stream, 1);
      assertThat(server.isAboutToLoseReply()).isFalse();
      add(warehouse, stream, 2);
      assertThat(warehouse.tableColumn("orders", "id")).containsExactlyInAnyOrder(1, 2);
      assertThat(server.catalog().loadTable(ORDERS).snapshots()).hasSize(2);
    }
  }

  @Test
  void namesAWrongRestTokenOrAddress() throws Exception {
    Map<String, String> options;
    try (RestCatalogServer server = RestCatalogServer.start(folder);
        TestWarehouse warehouse = open(rest(server, "hush"))) {
      options = rest(server, "hush");
      server.requireToken("right");
      assertFails(Kind.INVALID, "'iceberg.token'", () -> create(warehouse));
      assertFails(Kind.INVALID, "'iceberg.token'", () -> open(options));
    }
    assertFails(Kind.UNAVAILABLE, "'iceberg.uri'", () -> open(options));
  }

  @Test
  void aGlueEndpointThatIsGoneIsNamed() throws IOException {
    String endpoint;
    try (GlueStub glue = new GlueStub()) {
      endpoint = glue.endpoint();
    }
    Map<String, String> identity =
        Map.of("s3.access-key-id", "ME", "s3.secret-access-key", "hush", "s3.region", "eu-west-3");
    assertThatThrownBy(
            () -> open(folder, identity, Map.of("type", "glue", "glue.endpoint", endpoint)).close())
        .hasMessageContaining("'iceberg.glue.endpoint'");
  }

  @Test
  void glueKeepsATableAsTheS3Identity() throws IOException {
    try (GlueStub glue = new GlueStub()) {
      assertKeepsATable(
          open(
              folder,
              Map.of(
                  "s3.access-key-id", "ME", "s3.secret-access-key", "x", "s3.region", "eu-west-3"),
              Map.of("type", "glue", "glue.endpoint", glue.endpoint())));
      assertThat(glue.signatures).allMatch(text -> text.matches(".*=ME/\\d+/eu-west-3/glue/.*"));
      assertThat(glue.actions)
          .containsExactlyInAnyOrder(
              "GetDatabase",
              "CreateDatabase",
              "GetTable",
              "CreateTable",
              "UpdateTable",
              "DeleteTable");
    }
  }

  @Test
  void anyCatalogClassGetsTheWarehousesStore() throws IOException {
    TestWarehouse warehouse =
        open(Map.of("catalog-impl", OtherCatalog.class.getName(), "uri", sqlite()));
    assertThat(warehouse.iceberg()).isInstanceOf(OtherCatalog.class);
    assertKeepsATable(warehouse);
  }

  @Test
  void aChosenFileIoIsUsed() throws IOException {
    try (TestWarehouse warehouse =
        open(Map.of("type", "jdbc", "uri", sqlite(), "io-impl", InMemoryFileIO.class.getName()))) {
      create(warehouse);
      assertThat(warehouse.table("orders").io()).isInstanceOf(InMemoryFileIO.class);
    }
  }

  @Test
  void jdbcFindsADriverInTheJobsClassLoader(@TempDir Path jar) throws IOException {
    Path services = Files.createDirectories(jar.resolve("META-INF/services"));
    Files.writeString(services.resolve(Driver.class.getName()), HiddenDriver.class.getName());
    String uri = sqlite().replace("sqlite", "hidden");
    Map<String, String> right = Map.of("type", "jdbc", "uri", uri, "jdbc.password", "right");
    Map<String, String> wrong =
        Map.of("type", "jdbc", "uri", uri + "?password=hush1", "jdbc.password", "hush2");
    assertFails(Kind.INVALID, "No JDBC driver", () -> open(right));

    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader job = new URLClassLoader(new URL[] {jar.toUri().toURL()}, before)) {
      Thread.currentThread().setContextClassLoader(job);
      assertFails(Kind.UNAVAILABLE, "'iceberg.jdbc.password'", () -> open(wrong));
      assertKeepsATable(open(right));
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  @Test
  void leavesAloneATableOfTheSameNameInAnotherWarehouse() throws Exception {
    try (RestCatalogServer server = RestCatalogServer.start(folder)) {
      assertLeavesAlone(folder.resolve("rest"), rest(server, "any"));
    }
    assertLeavesAlone(folder.resolve("jdbc"), Map.of("type", "jdbc", "uri", sqlite()));
  }

  private void assertLeavesAlone(Path parent, Map<String, String> catalog) throws IOException {
    try (TestWarehouse theirs = open(parent.resolve("lake2"), Map.of(), catalog);
        TestWarehouse ours = open(parent.resolve("lake"), Map.of(), catalog)) {
      create(theirs);
      assertFails(Kind.ALREADY_EXISTS, "another table named default.orders", () -> create(ours));
      ours.sound().streams().drop(ours.create("orders", "id INT", "table.formats", "none").id());
      assertThat(theirs.iceberg().tableExists(ORDERS)).isTrue();
    }
  }

  @Test
  void onlyAStreamWithATableNeedsACatalog() throws IOException {
    try (TestWarehouse stores = new TestWarehouse(folder)) {
      Storage storage = stores.storage();
      Map<String, String> none = IcebergCatalogs.properties("s3://b", null, Map.of(), Map.of());
      Warehouse warehouse =
          new Warehouse(storage, () -> IcebergCatalogs.open(storage, none), () -> {});
      StreamId id = StreamId.parse("orders");
      assertFails(
          Kind.INVALID,
          "'table.formats' to 'none'",
          () -> warehouse.streams().create(id, StreamSpec.of("id INT", Map.of())));
      StreamDescriptor stream =
          warehouse.streams().create(id, StreamSpec.of("id INT", Map.of("table.formats", "none")));
      stores.write(stream, 0, "{\"id\":1}");
      warehouse.materializer().compactAll(stream);
      assertThat(stores.values(stream, 0)).containsExactly("{\"id\":1}");
      warehouse.streams().drop(id);
      assertThat(warehouse.streams().find(id)).isEmpty();
    }
  }

  @Test
  void dropsTheTableOfAStreamThatNoLongerKeepsOne() throws IOException {
    try (TestWarehouse warehouse = new TestWarehouse(folder)) {
      StreamId id = create(warehouse).id();
      warehouse.sound().streams().setOptions(id, Map.of("table.formats", "none"));
      warehouse.sound().streams().drop(id);
      assertThat(warehouse.iceberg().tableExists(ORDERS)).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "type=rest, iceberg.uri",
    "type=jdbc, iceberg.uri",
    "type=rest uri=http://me:hush@127.0.0.1, iceberg.uri",
    "type=resst, iceberg.type",
    "catalog-impl=no.Such, iceberg.catalog-impl",
    "type=rest catalog-impl=no.Such, iceberg.catalog-impl",
    "type=jdbc uri=jdbc:sqlite: io-impl=no.Such, iceberg.io-impl"
  })
  void refusesAnOptionByName(String options, String key) {
    Map<String, String> given = new HashMap<>();
    for (String option : options.split(" ", -1)) {
      given.put(option.split("=", 2)[0], option.split("=", 2)[1]);
    }
    assertFails(Kind.INVALID, "'" + key + "'", () -> open(given));
  }

  @Test
  void tellsOtherClientsHowToReachS3() {
    Map<String, String> s3 = Map.of("s3.region", "eu-west-3", "client.assume-role.arn", "role");
    assertThat(IcebergCatalogs.properties("s3://b/x", null, s3, Map.of("type", "glue")))
        .containsAllEntriesOf(s3)
        .containsEntry("warehouse", "s3://b/x")
        .containsEntry("client.region", "eu-west-3")
        .containsEntry("client.assume-role.region", "eu-west-3")
        .containsEntry("io-impl", "org.apache.iceberg.aws.s3.S3FileIO")
        .containsEntry("client.factory", "org.apache.iceberg.aws.AssumeRoleAwsClientFactory");
  }

  private String sqlite() {
    return JDBC.PREFIX + folder.resolve("catalog.db");
  }
}
