package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.rows;
import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.failureOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamSettings;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class CatalogTest extends LakeTest {

  private TableEnvironment session() {
    return LocalFlink.lake(LocalFlink.batch(), lake.folder);
  }

  /** The table's definition, as another catalog instance shows it. */
  private String shown(String table) {
    return rows(session(), "SHOW CREATE TABLE " + table).get(0).getFieldAs(0);
  }

  private StreamDescriptor stored(String stream) {
    try (Warehouse warehouse =
        Warehouse.open(WarehouseConfig.of(Map.of("warehouse", lake.folder.toString())))) {
      return warehouse.streams().load(StreamId.parse(stream));
    }
  }

  private static void assertRefused(TableEnvironment tables, String statement, String reason) {
    assertThat(failureOf(() -> run(tables, statement))).as(statement).contains(reason);
  }

  @Test
  void aDefinitionSurvivesInTheWarehouseAndCanBeRunAgain() {
    run(
        session(),
        "CREATE DATABASE shop COMMENT 'the shop' WITH ('owner'='ann')",
        """
        CREATE TABLE shop.orders (
          doubled AS id * 2 COMMENT 'twice',
          id BIGINT NOT NULL COMMENT 'it''s the id',
          pos BIGINT METADATA FROM 'offset' VIRTUAL,
          `the name` VARCHAR(10),
          lines ARRAY<ROW<sku STRING NOT NULL, n INT> NOT NULL>,
          `timestamp` TIMESTAMP_LTZ(3) METADATA,
          WATERMARK FOR `timestamp` AS `timestamp` - INTERVAL '5' SECOND
        ) COMMENT 'all orders' WITH ('partitions'='2', 'scan.parallelism'='3', 'sink.flush-interval'='1 s')
        """);

    TableEnvironment tables = session();
    String shown = rows(tables, "SHOW CREATE TABLE shop.orders").get(0).getFieldAs(0);
    assertThat(shown)
        .containsSubsequence(
            "`doubled` AS `id` * 2 COMMENT 'twice'",
            "`id` BIGINT NOT NULL COMMENT 'it''s the id'",
            "`pos` BIGINT METADATA FROM 'offset' VIRTUAL",
            "`the name` VARCHAR(2147483647)",
            "`lines` ARRAY<ROW<`sku` VARCHAR(2147483647) NOT NULL, `n` INT> NOT NULL>",
            "WITH LOCAL TIME ZONE METADATA,",
            "WATERMARK FOR `timestamp` AS `timestamp` - INTERVAL '5' SECOND",
            "COMMENT 'all orders'",
            "'partitions' = '2'",
            "'scan.parallelism' = '3'",
            "'sink.flush-interval' = '1 s'")
        .doesNotContain("warehouse", lake.folder.toString());
    run(tables, "DROP TABLE shop.orders", shown, "CREATE TABLE IF NOT EXISTS shop.orders (x INT)");
    assertThat(rows(tables, "SHOW CREATE TABLE shop.orders")).containsExactly(Row.of(shown));
    assertThat(rows(tables, "DESCRIBE shop.orders"))
        .map(row -> row.getField(0))
        .containsExactly("doubled", "id", "pos", "the name", "lines", "timestamp");
    assertThat(lake.catalog.loadNamespaceProperties("shop"))
        .isEqualTo(Map.of("comment", "the shop", "owner", "ann"));

    run(tables, "ALTER TABLE shop.orders SET ('partitions'='5')");
    assertThat(rows(tables, "SHOW CREATE TABLE shop.orders"))
        .containsExactly(Row.of(shown.replace("'partitions' = '2'", "'partitions' = '5'")));

    assertThat(lines(tables, "SHOW DATABASES")).containsExactly("+I[default]", "+I[shop]");
    assertThat(lines(tables, "SHOW TABLES IN shop")).containsExactly("+I[orders]");
    assertThat(failureOf(() -> run(tables, "DROP DATABASE shop"))).contains("not empty");
    run(
        tables,
        "DROP DATABASE shop CASCADE",
        "DROP DATABASE IF EXISTS shop",
        "DROP TABLE IF EXISTS nope");
    assertThat(lake.catalog.listNamespaces()).containsExactly("default");
  }

  /** Flink's SQL parser drops these comments, so they come from the Table API or from Spark. */
  @Test
  void theCommentOfANestedFieldSurvives() {
    Schema schema =
        Schema.newBuilder()
            .column("r", DataTypes.ROW(DataTypes.FIELD("n", DataTypes.INT(), "it's inner")))
            .build();
    TableEnvironment tables = session();
    for (String format : List.of("json", "csv")) {
      tables.createTable(
          format + "_t",
          TableDescriptor.forConnector("lakestream").schema(schema).format(format).build());
      run(tables, "ALTER TABLE " + format + "_t ADD n AS r.n");
      assertThat(shown(format + "_t")).contains("`r` ROW<`n` INT 'it''s inner'>");
    }
  }

  @Test
  void aCopyIsDeclaredChangedAndDroppedByTheStreamsOptions() {
    run(
        session(),
        "CREATE TABLE t (id INT) WITH ('partitions'='1', 'copy.a.target'='iceberg', 'copy.b.target'='delta')",
        "ALTER TABLE t SET ('copy.a.paused'='true')",
        "ALTER TABLE t RESET ('copy.b.target')");

    assertThat(stored("t").options())
        .isEqualTo(Map.of("partitions", "1", "copy.a.target", "iceberg", "copy.a.paused", "true"));
    assertThat(shown("t")).contains("'copy.a.paused' = 'true'");
    assertThat(
            TestLake.failureOf(
                () -> run(session(), "SELECT * FROM t /*+ OPTIONS('copy.a.paused'='false') */")))
        .contains("Option 'copy.a.paused' belongs to stream");
  }

  @Test
  void alterTableChangesOptionsAndAllThatOnlyFlinkKeeps() {
    run(
        session(),
        "CREATE TABLE t (id INT, m MAP<STRING, TIME>, ts TIMESTAMP(3) COMMENT 'when') COMMENT 'kept' WITH ('partitions'='1', 'cursor'='c')",
        "ALTER TABLE t SET ('partitions'='2', 'table.freshness'='5 s', 'scan.startup.mode'='specific-offsets', 'scan.startup.specific-offsets'='partition:0,offset:2;partition:1,offset:1')",
        "ALTER TABLE t ADD (twice AS id * 2 FIRST, pos BIGINT METADATA FROM 'offset' VIRTUAL, gone AS 1, WATERMARK FOR ts AS ts)",
        "ALTER TABLE t MODIFY (twice AS id * 10 COMMENT 'tenfold' AFTER id, WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)",
        "ALTER TABLE t RENAME twice TO tenfold",
        "ALTER TABLE t DROP gone",
        "ALTER TABLE t RESET ('cursor', 'scan.parallelism')");
    lake.writeIds("t", 0, 4, 2);

    assertThat(shown("t"))
        .containsSubsequence(
            "`id` INT,",
            "`tenfold` AS `id` * 10 COMMENT 'tenfold'",
            "`ts` TIMESTAMP(3) COMMENT 'when'",
            "`pos` BIGINT METADATA FROM 'offset' VIRTUAL",
            "WATERMARK FOR `ts` AS `ts` - INTERVAL '1' SECOND",
            "COMMENT 'kept'")
        .doesNotContain("gone", "cursor");
    assertThat(stored("t").options())
        .isEqualTo(Map.of("partitions", "2", "table.freshness", "5 s"));
    assertThat(lines(session(), "SELECT tenfold, pos FROM t")).containsExactly("+I[30, 1]");

    run(
        session(),
        "ALTER TABLE t DROP WATERMARK",
        "ALTER TABLE t DROP (tenfold, pos)",
        "ALTER TABLE t RESET ('table.freshness', 'scan.startup.mode', 'scan.startup.specific-offsets')");
    assertThat(stored("t").settings())
        .isEqualTo(new StreamSettings(Map.of("partitions", "2"), "kept", Map.of()));
  }

  @Test
  void anAlterKeepsWhatOthersSetAndTheJavaApiChangesTheComment() throws Exception {
    TableEnvironment tables = session();
    run(tables, "CREATE TABLE t (id INT) COMMENT 'old'");
    Catalog catalog = tables.getCatalog("lake").orElseThrow();
    ObjectPath path = new ObjectPath("default", "t");
    ResolvedSchema schema = tables.from("t").getResolvedSchema();
    var stale = new ResolvedCatalogTable((CatalogTable) catalog.getTable(path), schema);

    run(
        session(),
        "ALTER TABLE t SET ('partitions'='5', 'cursor'='c')",
        "ALTER TABLE t ADD uno AS 1");
    catalog.alterTable(path, stale, List.of(TableChange.set("wal.compression", "zstd")), false);
    assertThat(shown("t")).contains("`uno` AS 1", "'5'", "'cursor'", "'zstd'", "COMMENT 'old'");

    CatalogTable commented =
        CatalogTable.newBuilder()
            .schema(stale.getUnresolvedSchema())
            .options(Map.of("partitions", "5"))
            .comment("new")
            .build();
    catalog.alterTable(path, new ResolvedCatalogTable(commented, schema), false);
    assertThat(stored("t").settings())
        .isEqualTo(new StreamSettings(Map.of("partitions", "5"), "new", Map.of()));
  }

  @Test
  void aPrimaryKeyIsTheStreamsOptionWhoeverSetIt() {
    lake.create("outside", "a INT, b STRING, v INT", Map.of("primary-key", "b,a"));
    TableEnvironment tables = session();
    run(
        tables,
        "CREATE TABLE named (a INT, b INT, CONSTRAINT mine PRIMARY KEY (b, a) NOT ENFORCED)",
        "CREATE TABLE alike LIKE outside",
        "CREATE TABLE keyless LIKE outside (EXCLUDING CONSTRAINTS)",
        "ALTER TABLE outside SET ('cursor'='c')");

    assertThat(shown("outside"))
        .contains("PRIMARY KEY (`b`, `a`) NOT")
        .doesNotContain("primary-key");
    assertThat(shown("named")).contains("CONSTRAINT `mine` PRIMARY KEY (`b`, `a`) NOT ENFORCED");
    assertThat(List.of("outside", "named", "alike", "keyless"))
        .map(name -> stored(name).option(StreamOptions.PRIMARY_KEY).toString())
        .containsExactly("[b, a]", "[b, a]", "[b, a]", "[]");
    assertRefused(tables, "ALTER TABLE named DROP PRIMARY KEY", "Cannot change the PRIMARY KEY");
    assertRefused(
        tables, "ALTER TABLE keyless ADD PRIMARY KEY (a) NOT ENFORCED", "the PRIMARY KEY");
    assertRefused(tables, "ALTER TABLE named SET ('partitions'='5')", "Cannot add partitions");
  }

  @Test
  void anotherFormatMakesARawStreamWhoseColumnsFlinkKeeps() {
    run(
        session(),
        "CREATE TABLE t (id INT COMMENT 'the id', twice AS id * 2, r ROW<s VARCHAR(5)>) WITH ('format'='csv', 'csv.field-delimiter'='|', 'partitions'='1')",
        "CREATE TABLE keyed (id INT PRIMARY KEY NOT ENFORCED, s STRING) WITH ('key.format'='csv', 'value.format'='avro')",
        "CREATE TABLE changes (id INT PRIMARY KEY NOT ENFORCED, db STRING METADATA FROM 'value.source.database' VIRTUAL) WITH ('format'='debezium-json')",
        "CREATE TABLE plain (id INT) WITH ('format'='json')");
    TableEnvironment tables = session();
    for (String name : List.of("t", "keyed", "changes")) {
      assertThat(stored(name).option(StreamOptions.FORMAT)).isEqualTo(Format.RAW);
      String definition = shown(name);
      run(tables, "DROP TABLE " + name, definition);
      assertThat(shown(name)).isEqualTo(definition).doesNotContain("raw");
    }
    assertThat(shown("t"))
        .containsSubsequence("`id` INT COMMENT 'the id'", "`twice`", "`s` VARCHAR(5)");
    assertThat(shown("keyed")).contains("PRIMARY KEY (`id`)", "'value.format' = 'avro'");

    run(
        tables,
        "INSERT INTO t VALUES (1, ROW('a'))",
        "ALTER TABLE t SET ('csv.ignore-parse-errors'='true')");
    assertThat(lake.log("t", 0).read(0, 9))
        .singleElement()
        .satisfies(record -> assertThat(record.value()).asString(UTF_8).isEqualTo("1|\"a\""));
    lake.write("t", List.of(TestLake.text("x|b")));
    lake.compact("t");
    assertThat(lines(session(), "SELECT * FROM t"))
        .containsExactly("+I[1, 2, +I[a]]", "+I[null, null, +I[b]]");

    assertRefused(tables, "ALTER TABLE t ADD more INT", "Cannot change the physical columns");
    assertRefused(tables, "ALTER TABLE t RESET ('format')", "Cannot change option 'format'");
    assertRefused(tables, "ALTER TABLE keyed SET ('partitions'='5')", "Cannot add partitions");
    assertRefused(tables, "ALTER TABLE plain SET ('json.ignore-parse-errors'='true')", "is raw");
  }

  @Test
  void aFormatsSecretIsNeitherStoredNorShown() {
    TableEnvironment tables = session();
    run(tables, "CREATE TABLE t (id INT) WITH ('format'='csv')");
    for (String option :
        List.of(
            "'avro-confluent.basic-auth.user-info'='me:hunter2'",
            "'avro-confluent.bearer-auth.token'='hunter2'",
            "'key.avro-confluent.ssl.keystore.password'='hunter2'",
            "'avro-confluent.properties.basic.auth.user.info'='me:hunter2'",
            "'avro-confluent.properties'='bearer.auth.token:hunter2'",
            "'avro-confluent.url'='https://me:hunter2@registry.invalid'")) {
      for (String statement :
          List.of(
              "CREATE TABLE u (id INT) WITH ('format'='avro-confluent', %s)",
              "ALTER TABLE t SET (%s)")) {
        assertThat(failureOf(() -> run(tables, statement.formatted(option))))
            .contains("it holds a secret")
            .doesNotContain("hunter2");
      }
    }
  }

  @Test
  void likeTakesAKafkaTablesSchemaWithoutItsOptions() {
    TableEnvironment tables = session();
    run(
        tables,
        """
        CREATE TEMPORARY TABLE legacy (
          id INT, ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR ts AS ts,
          PRIMARY KEY (id) NOT ENFORCED
        ) WITH ('connector'='upsert-kafka', 'topic'='old', 'key.format'='json', 'value.format'='json')
        """,
        "CREATE TABLE t WITH ('partitions'='2') LIKE legacy (EXCLUDING OPTIONS)");

    assertThat(shown("t"))
        .containsSubsequence(
            "METADATA FROM 'timestamp'", "WATERMARK FOR `ts`", "PRIMARY KEY (`id`)");
    assertThat(stored("t").options()).isEqualTo(Map.of("partitions", "2", "primary-key", "id"));
    assertRefused(tables, "CREATE TABLE u LIKE legacy", "EXCLUDING OPTIONS");
  }

  @Test
  void aFailedCreateTableAsLeavesAnEmptyStreamAndTheNextTrySaysSo() {
    TableEnvironment tables = session();
    String statement =
        "CREATE TABLE t AS SELECT CAST(s AS INT) AS n FROM (VALUES ('1'), ('x')) v(s)";

    assertRefused(tables, statement, "NumberFormatException");
    assertRefused(tables, statement, "is empty, as a CREATE TABLE AS that failed leaves it");
    tables.getConfig().set("table.rtas-ctas.atomicity-enabled", "true");
    assertRefused(tables, "CREATE TABLE u AS SELECT 1 AS n", "does not support atomicity");
  }

  @Test
  void createTableAsTakesAPrimaryKey() {
    TableEnvironment tables = session();
    run(
        tables,
        "CREATE TABLE totals (PRIMARY KEY (k) NOT ENFORCED) AS SELECT k, SUM(n) AS total FROM (VALUES ('a', 1), ('a', 2), ('b', 5)) v(k, n) GROUP BY k");

    assertThat(stored("totals").option(StreamOptions.PRIMARY_KEY)).containsExactly("k");
    assertThat(lines(tables, "SELECT * FROM totals"))
        .containsExactlyInAnyOrder("+I[a, 3]", "+I[b, 5]");
  }

  @Test
  void createTableAsCopiesFromATemporaryTableOfAnotherConnector() {
    TableEnvironment tables = session();
    run(
        tables,
        """
        CREATE TEMPORARY TABLE `not a stream name!` (id INT) WITH (
          'connector'='datagen', 'number-of-rows'='100',
          'fields.id.kind'='sequence', 'fields.id.start'='1', 'fields.id.end'='100')
        """,
        "CREATE TABLE copied WITH ('partitions'='3') AS SELECT id, 'x' AS tag FROM `not a stream name!`");
    assertThat(lines(tables, "SELECT COUNT(*), SUM(id), MAX(tag) FROM copied"))
        .containsExactly("+I[100, 5050, x]");
  }

  @Test
  void refusesWhatAStreamCannotBeAndSaysWhatToDo() {
    lake.create("t", "id INT", Map.of());
    TableEnvironment tables = session();
    String[][] refusals = {
      {"CREATE TABLE t (id INT)", "already exists"},
      {"CREATE TABLE nope.u (id INT)", "Database nope does not exist"},
      {"CREATE TABLE `a b` (id INT)", "Cannot use the stream name 'a b'"},
      {"CREATE TABLE u (id INT) WITH ('sink.transactional-id-prefix'='p')", "is not needed"},
      {"CREATE TABLE u (id INT) WITH ('partitons'='2')", "Unknown option 'partitons'"},
      {"CREATE TABLE u (id INT) WITH ('partitions'='0')", "from 1 to"},
      {"CREATE TABLE u (id INT) WITH ('scan.startup.mode'='soon')", "scan.startup.mode"},
      {
        "CREATE TABLE u (id INT) WITH ('scan.startup.mode'='group-offsets')",
        "needs option 'cursor'"
      },
      {"CREATE TABLE u (id INT) WITH ('scan.startup.timestamp-millis'='1')", "has no effect alone"},
      {"CREATE TABLE u (id INT) WITH ('connector'='datagen')", "CREATE TEMPORARY TABLE"},
      {"CREATE TABLE u (id INT) WITH ('warehouse'='elsewhere')", "CREATE TEMPORARY TABLE"},
      {"CREATE TABLE u (id INT) PARTITIONED BY (id)", "cannot be PARTITIONED BY"},
      {"CREATE TABLE u (id INT) DISTRIBUTED INTO 2 BUCKETS", "cannot be DISTRIBUTED"},
      {"CREATE TABLE u (r ROW<m MULTISET<INT>>)", "column 'r.m' of type MULTISET<INT>"},
      {"CREATE TABLE u (v VARIANT)", "column 'v' of type VARIANT"},
      {"CREATE TABLE u (ts TIMESTAMP(9))", "use TIMESTAMP(6)"},
      {"CREATE TABLE u (id INT, epoch INT METADATA)", "no metadata 'epoch'"},
      {"CREATE VIEW u AS SELECT 1", "CREATE TEMPORARY VIEW"},
      {"CREATE FUNCTION f AS 'a.B'", "CREATE TEMPORARY FUNCTION"},
      {"CREATE TABLE u (id INT) WITH ('format'='cvs')", "identifier 'cvs'"},
      {"CREATE TABLE u (id INT) WITH ('format'='csv', 'csv.nope'='1')", "csv.nope"},
      {
        "CREATE TABLE u (id INT) WITH ('format'='csv', 'primary-key'='id')", "Declare a PRIMARY KEY"
      },
      {"CREATE TABLE u (x AS 1) WITH ('format'='csv')", "neither computed nor metadata"},
      {
        "CREATE TABLE u (a INT, b INT, `a;b` INT PRIMARY KEY NOT ENFORCED)", "no comma or semicolon"
      },
      {
        "CREATE TABLE u (a INT PRIMARY KEY NOT ENFORCED, b INT) WITH ('primary-key'='b')",
        "Leave that option out"
      },
      {"ALTER TABLE t ADD epoch INT METADATA", "no metadata 'epoch'"},
      {"ALTER TABLE t SET ('partitions'='1')", "Cannot reduce"},
      {"ALTER TABLE t SET ('primary-key'='id')", "fixed at creation"},
      {"ALTER TABLE t SET ('value.format'='csv')", "Cannot change option 'value.format'"},
      {"ALTER TABLE t SET ('scan.startup.mode'='soon', 'partitions'='9')", "scan.startup.mode"},
      {"ALTER TABLE t SET ('warehouse'='elsewhere')", "'warehouse'"},
      {"ALTER TABLE t RESET ('partitions')", "Cannot reset option 'partitions'"},
      {"ALTER TABLE t RESET ('curser')", "no such option"},
      {"ALTER TABLE t RENAME TO u", "Cannot rename"},
      {"ALTER TABLE t SET ('format'='avro')", "'format'"},
      {"SELECT * FROM `no such!`", "Object 'no such!' not found"},
      {"SELECT * FROM t /*+ OPTIONS('partitions'='9') */", "belongs to stream default.t"},
      {"SELECT * FROM t /*+ OPTIONS('scan.mode'='x') */", "Unsupported options"},
      {"CREATE CATALOG c WITH ('type'='lakestream')", "'warehouse' is missing"},
      {"CREATE CATALOG c WITH ('type'='lakestream', 'warehose'='x')", "Unknown option 'warehose'"},
      {
        "CREATE CATALOG c WITH ('type'='lakestream', 'default-database'='nope', 'warehouse'='"
            + lake.folder
            + "')",
        "has no database nope"
      },
    };
    for (String[] refusal : refusals) {
      assertRefused(tables, refusal[0], refusal[1]);
    }
    assertThat(lines(tables, "SHOW TABLES")).containsExactly("+I[t]");
    assertThat(stored("t").options()).isEqualTo(Map.of("partitions", "4"));
  }
}
