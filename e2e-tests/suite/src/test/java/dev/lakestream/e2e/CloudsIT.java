package dev.lakestream.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.testing.servers.AzuriteServer;
import dev.lakestream.testing.servers.CloudServer;
import dev.lakestream.testing.servers.GcsServer;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The earthquakes on both clouds' emulators. Each engine starts once, for both. */
class CloudsIT {
  private static final String STREAM = "usgs.quakes";
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;

  /** A warehouse, and the name of its catalog in the scripts. */
  private record Lake(String name, Map<String, String> options, Path icebergFile) {
    String stream() {
      return name + "." + STREAM;
    }

    String optionsAs(String format, String separator) {
      return options.entrySet().stream()
          .map(option -> format.formatted(option.getKey(), option.getValue()))
          .collect(joining(separator));
    }
  }

  @Test
  void theEarthquakesFactsHoldInStreamsIcebergAndDelta() throws Exception {
    Earthquakes.file();
    Lake gcs = lake("gcs", GcsServer.shared(), "gcs.oauth2.token");
    Lake azure = lake("azure", AzuriteServer.shared(), "adls.auth.shared-key.account.key");
    List<Lake> lakes = List.of(gcs, azure);

    List<JsonNode> flink = writeMaterializeAndReadWithTheBundles(lakes);
    List<JsonNode> spark = readWithTheLauncher(azure, gcs);
    List<JsonNode> pyIceberg = readWithPyIceberg(gcs, azure);
    List<JsonNode> deltaRs = readWithDeltaRs(gcs, azure);

    for (Lake lake : lakes) {
      for (List<JsonNode> rows : List.of(flink, spark, pyIceberg, deltaRs)) {
        Earthquakes.assertFacts(lake.stream(), rows);
      }
      for (String store : List.of(".db", "-iceberg.db")) {
        assertThat(new String(Files.readAllBytes(folder.resolve(lake.name() + store)), UTF_8))
            .doesNotContain(GcsServer.TOKEN, AzuriteServer.KEY);
      }
    }
    Earthquakes.assertFacts("iceberg." + STREAM, spark);
  }

  @ParameterizedTest
  @EnumSource
  void aBundleWithoutTheModuleNamesItsJar(Bundle bundle) throws Exception {
    URL[] jars = {
      bundle.jar().toUri().toURL(),
      org.slf4j.Logger.class.getProtectionDomain().getCodeSource().getLocation()
    };
    String inside = bundle == Bundle.JOB ? "dev.lakestream.shaded.job" : "dev.lakestream";
    try (URLClassLoader loader = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader())) {
      Class<?> config = loader.loadClass(inside + ".internal.warehouse.WarehouseConfig");
      Method of = config.getMethod("of", Map.class);
      Method open =
          loader.loadClass(inside + ".internal.warehouse.Warehouse").getMethod("open", config);
      for (Lake lake :
          List.of(lake("gcs", GcsServer.shared()), lake("azure", AzuriteServer.shared()))) {
        Object checked = of.invoke(null, lake.options());
        assertThatThrownBy(() -> open.invoke(null, checked))
            .cause()
            .hasMessageContainingAll(
                "option 'warehouse'", "Add lakestream-" + lake.name() + "-VERSION-bundle.jar");
      }
    }
  }

  /** The options with these keys are given by reference. */
  private Lake lake(String name, CloudServer server, String... secrets) throws IOException {
    Path icebergFile = folder.resolve(name + "-iceberg.db");
    Map<String, String> options = new HashMap<>(server.options());
    options.put("warehouse", server.newWarehouse());
    options.put("metadata", "sqlite:" + folder.resolve(name + ".db"));
    options.put("iceberg.type", "jdbc");
    options.put("iceberg.uri", "jdbc:sqlite:" + icebergFile);
    options.put("iceberg.jdbc.schema-version", "V1");
    for (String key : secrets) {
      options.put(key, "${file:" + Files.writeString(folder.resolve(key), options.get(key)) + "}");
    }
    return new Lake(name, options, icebergFile);
  }

  private List<JsonNode> writeMaterializeAndReadWithTheBundles(List<Lake> lakes) throws Exception {
    String create =
        """
        CREATE CATALOG %1$s WITH ('type' = 'lakestream', %2$s);
        CREATE DATABASE %1$s.usgs;
        CREATE TABLE %1$s.usgs.quakes (%3$s)
          WITH ('partitions' = '4', 'key.fields' = 'id', 'table.formats' = 'iceberg,delta');
        """;
    String steps =
        "CREATE TEMPORARY TABLE feed (%s) WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '%s');\n"
                .formatted(Earthquakes.COLUMNS, Earthquakes.file())
            + each(
                lakes,
                lake ->
                    create.formatted(
                        lake.name(), lake.optionsAs("'%s' = '%s'", ", "), Earthquakes.COLUMNS))
            + "EXECUTE STATEMENT SET BEGIN "
            + each(lakes, lake -> "INSERT INTO " + lake.stream() + " SELECT * FROM feed; ")
            + "END;\n"
            + each(lakes, lake -> "--once " + lake.optionsAs("--option %s=%s", " ") + ";\n")
            + each(lakes, lake -> Earthquakes.queries(lake.stream()));

    List<Path> jars = new ArrayList<>(Jars.in(Programs.require("flink").resolve("lib")));
    jars.addAll(List.of(Bundle.FLINK.jar(), Bundle.JOB.jar(), Jars.programs()));
    lakes.forEach(lake -> jars.add(Bundle.ofModule(lake.name())));
    return rows(
        Map.of("JDK_JAVA_OPTIONS", "-Xmx1g " + JvmOptions.QUICK),
        Jars.jdk("java"),
        "-Djava.io.tmpdir=" + folder,
        "-Dlog4j2.level=off",
        "-cp",
        Jars.classPath(jars),
        "dev.lakestream.programs.FlinkSteps",
        Files.writeString(folder.resolve("steps"), steps).toString());
  }

  /** The launcher sees one warehouse in its arguments, and is told of the other's module. */
  private List<JsonNode> readWithTheLauncher(Lake inArguments, Lake inScript) throws Exception {
    String script =
        each(
                List.of(inArguments, inScript),
                lake -> {
                  String set = "SET `spark.sql.catalog." + lake.name();
                  return set
                      + "`=`dev.lakestream.spark.LakestreamCatalog`;\n"
                      + lake.optionsAs(set + ".%s`=`%s`;\n", "")
                      + Earthquakes.queries(lake.stream());
                })
            + Earthquakes.queries("iceberg." + STREAM);
    // Or Spark would take a secret's reference for one of its own variables.
    Path file =
        Files.writeString(
            folder.resolve("spark.sql"), "SET spark.sql.variable.substitute=false;\n" + script);
    List<String> command =
        new ArrayList<>(
            List.of(
                Command.PROJECT.resolve("lakestream").toString(),
                "spark-sql",
                file.toString(),
                "--output=json"));
    inArguments.options().forEach((key, value) -> command.add("--option=" + key + "=" + value));
    return rows(
        Map.of(
            "LAKESTREAM_MODULES", inScript.name(), "JAVA_OPTS", "-Xmx1g " + JvmOptions.UNVERIFIED),
        command.toArray(String[]::new));
  }

  private List<JsonNode> readWithPyIceberg(Lake gcs, Lake azure) throws Exception {
    Map<String, String> toGcs = new HashMap<>(GcsServer.shared().options());
    toGcs.put("gcs.oauth2.token-expires-at", "4102444800000");
    toGcs.put("uri", "sqlite:///" + gcs.icebergFile());
    String azurite = URI.create(AzuriteServer.shared().origin()).getAuthority();
    Map<String, String> toAzure =
        Map.of(
            "adls.account-name",
            AzuriteServer.ACCOUNT,
            "adls.account-key",
            AzuriteServer.KEY,
            "adls.blob-storage-authority",
            azurite,
            "adls.dfs-storage-authority",
            azurite,
            "adls.blob-storage-scheme",
            "http",
            "adls.dfs-storage-scheme",
            "http",
            "uri",
            "sqlite:///" + azure.icebergFile());
    return python(
        "pyiceberg",
        "cloud_iceberg_facts.py",
        STREAM,
        gcs.stream(),
        JSON.writeValueAsString(toGcs),
        azure.stream(),
        JSON.writeValueAsString(toAzure));
  }

  private List<JsonNode> readWithDeltaRs(Lake gcs, Lake azure) throws Exception {
    String keyOfNoOne =
        """
        {"gcs_base_url": "%s", "disable_oauth": true, "client_email": "", "private_key": "", "private_key_id": ""}
        """
            .formatted(GcsServer.shared().origin());
    Map<String, String> toGcs = Map.of("service_account_key", keyOfNoOne, "allow_http", "true");
    Map<String, String> toAzure =
        Map.of(
            "account_key",
            AzuriteServer.KEY,
            "endpoint",
            azure.options().get(AzuriteServer.ENDPOINT_KEY),
            "allow_http",
            "true");
    return python(
        "deltalake",
        "cloud_delta_facts.py",
        gcs.stream(),
        tableFolder(gcs),
        JSON.writeValueAsString(toGcs),
        azure.stream(),
        tableFolder(azure),
        JSON.writeValueAsString(toAzure));
  }

  /** Both formats share it. */
  private static String tableFolder(Lake lake) throws SQLException {
    String query = "SELECT metadata_location FROM iceberg_tables WHERE table_name = 'quakes'";
    try (Connection catalog = DriverManager.getConnection("jdbc:sqlite:" + lake.icebergFile());
        ResultSet row = catalog.createStatement().executeQuery(query)) {
      assertThat(row.next()).isTrue();
      return row.getString(1).replaceFirst("/_iceberg/.*", "");
    }
  }

  private List<JsonNode> python(String installed, String script, String... arguments)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Programs.require(installed).resolve("bin/python").toString());
    command.add(Command.PROJECT.resolve("e2e-tests/suite/src/test/python/" + script).toString());
    command.addAll(List.of(arguments));
    return rows(
        Map.of("AWS_EC2_METADATA_DISABLED", "true", "HOME", folder.toString()),
        command.toArray(String[]::new));
  }

  private List<JsonNode> rows(Map<String, String> variables, String... command) throws Exception {
    return new Command(folder, variables, List.of(command)).await().rows();
  }

  private static String each(List<Lake> lakes, Function<Lake, String> text) {
    return lakes.stream().map(text).collect(joining());
  }
}
