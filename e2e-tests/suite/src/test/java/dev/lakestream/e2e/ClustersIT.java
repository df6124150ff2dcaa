package dev.lakestream.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.targets.TargetServer;
import dev.lakestream.testing.servers.OxiaServer;
import dev.lakestream.testing.servers.RestCatalogServer;
import dev.lakestream.testing.servers.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The bundles on real Flink and Spark clusters, with S3, Oxia and a REST catalog. */
class ClustersIT {
  private static final String TOKEN = "catalog-token-for-tests";
  private static final String TOTALS =
      "SELECT count(*), count(DISTINCT id), sum(id), max(item) FROM ";
  private static final String COMPACTED_TOTALS = "1000,1000,500500,item-999";
  private static final String ALL_TOTALS = "1500,1500,1125750,item-999";

  /** In a thread's name or stack. A library's idle pool shows only by its name. */
  private static final Pattern OURS =
      Pattern.compile(
          "(?i)lakestream|iceberg|oxia|grpc|failsafe|sdk-|aws|idle-connection|response-input");

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  private final Map<String, String> options = new HashMap<>();

  @Test
  void flinkWritesAndMaterializesThenSparkReadsStreamAndTables() throws Exception {
    try (FlinkCluster flink = new FlinkCluster(folder.resolve("flink"));
        SparkCluster spark = new SparkCluster(folder.resolve("spark"))) {
      S3Server s3 = S3Server.shared();
      String warehouse = s3.newWarehouse();
      try (OxiaServer oxia = OxiaServer.start();
          RestCatalogServer rest = RestCatalogServer.start(warehouse, s3.options())) {
        rest.requireToken(TOKEN);
        options.putAll(s3.options());
        options.putAll(rest.options());
        options.putAll(
            Map.of("warehouse", warehouse, "metadata", oxia.address(), "iceberg.token", TOKEN));

        flink.start();
        writeWithTheSqlClient(flink);
        materialize(flink);
        writeMoreAndReadAll(flink);
        assertTheJobsCleanedUp(flink);
        // Not the SQL client's own log, where Flink copies the set-up script as it was typed.
        assertNoSecretsIn(flink.logs(), "*-{standalonesession,taskexecutor}-*.log");

        spark.start();
        readStreamAndTables(spark, s3, rest);
        readWithDeltaRs();
        runThePySparkExample(spark);
        assertNoSecretsIn(spark.work(), "std{out,err}");
        assertNoSecrets(spark.daemonLogs());
      }
    }
  }

  private void writeWithTheSqlClient(FlinkCluster flink) throws Exception {
    flink.sql(
        sessionSetUp(),
        """
        CREATE DATABASE lake.shop;
        CREATE TABLE lake.shop.orders (id BIGINT, item STRING)
          WITH ('partitions' = '2', 'sink.delivery-guarantee' = 'exactly-once',
            'table.formats' = 'iceberg,delta',
            'copy.a.target' = 'iceberg', 'copy.a.partition-by' = 'bucket(2, id)',
            'copy.a.compression' = 'snappy', 'copy.b.target' = 'delta',
            'copy.b.compression' = 'lz4', 'copy.c.target' = 'clickhouse');
        """
            + insert(1, 1000));

    JsonNode job = flink.get("jobs").get("jobs").get(0);
    JsonNode checkpoints = flink.get("jobs/" + job.get("id").asText() + "/checkpoints");
    assertThat(job.get("status").asText()).isEqualTo("FINISHED");
    assertThat(checkpoints.get("counts").get("completed").asInt()).isPositive();
  }

  private void materialize(FlinkCluster flink) throws Exception {
    TargetServer clickHouse = TargetServer.clickHouse();
    clickHouse.send("POST", "/", "DROP DATABASE IF EXISTS shop");
    Path copies = Files.write(folder.resolve("copies"), clickHouse.connection("clickhouse"));
    List<String> arguments =
        new ArrayList<>(List.of("--once", "--copies=" + copies, "--target-jar=" + Jars.targets()));
    options.forEach((key, value) -> arguments.addAll(List.of("--option", key + "=" + value)));

    Command.Outcome outcome = flink.run(Bundle.JOB.jar(), arguments).succeeded();

    assertThat(outcome.err()).contains("Materialized 1 stream", "1,000 records");
    assertThat(outcome.err().lines())
        .filteredOn(line -> line.contains("1,000 records to copy"))
        .hasSize(3);
    assertThat(clickHouse.send("POST", "/", "SELECT sum(id) FROM shop.orders_c"))
        .isEqualTo("500500\n");
    assertNoSecrets(outcome.out() + outcome.err());
  }

  private void writeMoreAndReadAll(FlinkCluster flink) throws Exception {
    String out =
        flink.sql(
            sessionSetUp(),
            insert(1001, 1500)
                + """
                SET 'execution.runtime-mode' = 'batch';
                RESET 'execution.checkpointing.interval';
                %slake.shop.orders;
                EXPLAIN INSERT INTO lake.shop.orders SELECT * FROM lake.shop.orders;
                SHOW CREATE TABLE lake.shop.orders;
                """
                    .formatted(TOTALS));

    assertThat(out.replace(" ", "").replace('|', ',')).contains("," + ALL_TOTALS + ",");
    assertThat(out).contains("Optimized Execution Plan");
    assertNoSecrets(out);
  }

  private static void assertTheJobsCleanedUp(FlinkCluster flink) throws Exception {
    Eventually.passes(
        () -> assertThat(flink.threads()).isNotEmpty().filteredOn(OURS.asPredicate()).isEmpty());
    // The connector's classes are in lib and stay. The job's go with its class loader.
    Eventually.passes(
        () -> {
          List<String> classes = flink.jobManagerClasses();
          assertThat(classes.stream().filter(name -> name.startsWith("dev.lakestream.flink.")))
              .isNotEmpty();
          assertThat(
                  classes.stream().filter(name -> name.startsWith("dev.lakestream.materialize.")))
              .isEmpty();
        });
  }

  private void readStreamAndTables(SparkCluster spark, S3Server s3, RestCatalogServer rest)
      throws Exception {
    Map<String, String> iceberg = new HashMap<>(s3.options());
    iceberg.putAll(Map.of("type", "rest", "uri", rest.uri(), "token", TOKEN));
    Map<String, String> settings = lakeSettings();
    settings.put("spark.sql.catalog.tables", "org.apache.iceberg.spark.SparkCatalog");
    iceberg.forEach((key, value) -> settings.put("spark.sql.catalog.tables." + key, value));
    List<Path> jars = new ArrayList<>(Jars.neighbours("spark"));
    jars.add(Bundle.SPARK.jar());
    Jars.ofRunner("spark").stream()
        .filter(jar -> jar.getFileName().toString().startsWith("delta-"))
        .forEach(jars::add);
    settings.putAll(deltaSettings());
    List<String> program =
        List.of(
            "--class",
            "dev.lakestream.programs.SparkQueries",
            Jars.programs().toString(),
            TOTALS + "lake.shop.orders",
            TOTALS + "tables.shop.orders",
            TOTALS + "delta.`" + deltaTable().replace("s3://", "s3a://") + "`",
            "EXPLAIN EXTENDED SELECT * FROM lake.shop.orders");

    Command.Outcome outcome = spark.submit(jars, settings, program);

    assertThat(outcome.succeeded().out().lines())
        .startsWith(ALL_TOTALS, COMPACTED_TOTALS, COMPACTED_TOTALS)
        .contains("== Physical Plan ==");
    assertNoSecrets(outcome.out() + outcome.err());
  }

  private Map<String, String> deltaSettings() {
    String s3a = "spark.hadoop.fs.s3a.";
    return Map.ofEntries(
        entry("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension"),
        entry("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog"),
        entry("spark.databricks.delta.snapshotPartitions", "1"),
        entry(
            s3a + "aws.credentials.provider",
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"),
        entry(s3a + "endpoint", options.get("s3.endpoint")),
        entry(s3a + "endpoint.region", options.get("client.region")),
        entry(s3a + "path.style.access", "true"),
        entry(s3a + "access.key", options.get("s3.access-key-id")),
        entry(s3a + "secret.key", options.get("s3.secret-access-key")));
  }

  private void readWithDeltaRs() throws Exception {
    Map<String, String> environment =
        Map.of(
            "AWS_EC2_METADATA_DISABLED", "true",
            "AWS_ALLOW_HTTP", "true",
            "AWS_ENDPOINT_URL", options.get("s3.endpoint"),
            "AWS_REGION", options.get("client.region"),
            "AWS_ACCESS_KEY_ID", options.get("s3.access-key-id"),
            "AWS_SECRET_ACCESS_KEY", options.get("s3.secret-access-key"));
    List<String> command =
        List.of(
            Programs.require("deltalake").resolve("bin/python").toString(),
            Command.PROJECT.resolve("e2e-tests/suite/src/test/python/table_rows.py").toString(),
            "delta",
            deltaTable(),
            "id > 0");

    assertThat(new Command(folder, environment, command).await().rows())
        .map(row -> row.get("id").asText() + " " + row.get("item").asText())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(1, 1000).mapToObj(id -> id + " item-" + id).toList());
  }

  private String deltaTable() {
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(options))) {
      return warehouse
          .storage()
          .objects()
          .uri(warehouse.streams().load(StreamId.parse("shop.orders")).folder());
    }
  }

  private void runThePySparkExample(SparkCluster spark) throws Exception {
    Command.Outcome outcome =
        spark.submit(
            List.of(Bundle.SPARK.jar()),
            lakeSettings(),
            List.of(
                Command.PROJECT.resolve("examples/pyspark/page_views.py").toString(),
                folder.resolve("checkpoint").toString()));

    assertThat(outcome.succeeded().out().lines()).containsSequence("cart 250", "home 750");
    assertNoSecrets(outcome.out() + outcome.err());
  }

  private Map<String, String> lakeSettings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("spark.sql.catalog.lake", "dev.lakestream.spark.LakestreamCatalog");
    options.forEach((key, value) -> settings.put("spark.sql.catalog.lake." + key, value));
    return settings;
  }

  private String sessionSetUp() {
    return """
        SET 'sql-client.execution.result-mode' = 'tableau';
        SET 'table.dml-sync' = 'true';
        SET 'execution.checkpointing.interval' = '1 s';
        CREATE CATALOG lake WITH ('type' = 'lakestream', %s);
        """
        .formatted(
            options.entrySet().stream()
                .map(option -> "'%s' = '%s'".formatted(option.getKey(), option.getValue()))
                .collect(joining(", ")));
  }

  private static String insert(int firstId, int lastId) {
    return """
        CREATE TEMPORARY TABLE ids (id BIGINT) WITH (
          'connector' = 'datagen', 'rows-per-second' = '250', 'number-of-rows' = '%d',
          'fields.id.kind' = 'sequence', 'fields.id.start' = '%d', 'fields.id.end' = '%d');
        INSERT INTO lake.shop.orders SELECT id, 'item-' || CAST(id AS STRING) FROM ids;
        """
        .formatted(lastId - firstId + 1, firstId, lastId);
  }

  private void assertNoSecretsIn(Path logs, String glob) throws IOException {
    try (Stream<Path> files = Files.walk(logs)) {
      List<Path> found =
          files.filter(logs.getFileSystem().getPathMatcher("glob:**/" + glob)::matches).toList();
      assertThat(found).isNotEmpty();
      for (Path file : found) {
        assertNoSecrets(Files.readString(file, ISO_8859_1));
      }
    }
  }

  private void assertNoSecrets(String text) {
    String key = options.get("s3.secret-access-key");
    assertThat(text.lines().filter(line -> line.contains(key) || line.contains(TOKEN))).isEmpty();
  }
}
