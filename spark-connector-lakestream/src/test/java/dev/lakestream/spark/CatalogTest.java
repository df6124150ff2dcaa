package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.STREAMS;
import static dev.lakestream.spark.Lake.assertRefused;
import static dev.lakestream.spark.Lake.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamMetadata;
import dev.lakestream.internal.catalog.StreamSettings;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogTest {
  @BeforeAll
  static void createOneStream() {
    sql("CREATE NAMESPACE lake.ddl");
    sql("CREATE TABLE lake.ddl.old (id INT)");
  }

  @Test
  void createsDescribesAltersAndDrops() {
    String columns =
        "a BOOLEAN COMMENT 'first', b TINYINT, c SMALLINT, d INT, e BIGINT, f FLOAT, g DOUBLE, h DECIMAL(30,2), i DATE, j TIMESTAMP, k TIMESTAMP_NTZ, l BINARY, m MAP<STRING, ARRAY<STRUCT<x: INT NOT NULL COMMENT 'inner'>>>";
    sql("CREATE NAMESPACE lake.life COMMENT 'mine'");
    sql("ALTER NAMESPACE lake.life SET PROPERTIES ('team' = 'a')");
    assertThat(STREAMS.loadNamespaceProperties("life"))
        .containsEntry("comment", "mine")
        .containsEntry("team", "a");
    sql(
        "CREATE TABLE lake.life.t ("
            + columns
            + ") USING lakestream OPTIONS ('key.fields' = 'd') COMMENT 'all types' TBLPROPERTIES ('partitions' = '2')");
    sql("CREATE TABLE IF NOT EXISTS lake.life.t (other INT)");
    sql("ALTER TABLE lake.life.t SET TBLPROPERTIES ('partitions' = '3')");

    assertThat(sql("SHOW NAMESPACES IN lake")).contains("default", "life");
    assertThat(sql("SHOW TABLES IN lake.life")).containsExactly("life,t,false");
    assertThat(sql("SHOW TBLPROPERTIES lake.life.t"))
        .containsExactly("key.fields,d", "partitions,3");
    assertThat(sql("DESCRIBE EXTENDED lake.life.t"))
        .contains("a,boolean,first", "Comment,all types,", "_stream_offset,bigint,");
    assertThat(Lake.SPARK.table("lake.life.t").schema().toDDL())
        .isEqualTo(StructType.fromDDL(columns).toDDL());

    String shown = sql("SHOW CREATE TABLE lake.life.t").get(0);
    assertThat(shown).doesNotContain(Lake.SECRET);
    sql("DROP TABLE lake.life.t");
    sql(shown);
    assertThat(sql("SHOW CREATE TABLE lake.life.t")).containsExactly(shown);

    assertRefused("DROP NAMESPACE lake.life", "SCHEMA_NOT_EMPTY");
    sql("DROP NAMESPACE lake.life CASCADE");
    assertThat(STREAMS.namespaceExists("life")).isFalse();
  }

  @Test
  void altersPropertiesAndTheCommentAndKeepsWhatAnotherEngineStored() {
    StreamId id = StreamId.parse("altered");
    Map<String, String> attributes = Map.of("flink.watermark.column", "id");
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(Lake.OPTIONS))) {
      Streams streams = warehouse.streams();
      streams.create(
          id,
          new StreamSpec(
              ColumnParser.parse("id INT"), Map.of("table.freshness", "5 s"), "old", attributes));

      sql("ALTER TABLE lake.default.altered SET TBLPROPERTIES ('bad-records' = 'fail')");
      sql("ALTER TABLE lake.default.altered UNSET TBLPROPERTIES ('table.freshness')");
      Map<String, String> options = Map.of("partitions", "4", "bad-records", "fail");
      assertThat(streams.load(id).settings())
          .isEqualTo(new StreamSettings(options, "old", attributes));

      sql("COMMENT ON TABLE lake.default.altered IS 'new'");
      assertThat(streams.load(id).comment()).isEqualTo("new");
      sql("COMMENT ON TABLE lake.default.altered IS NULL");
      assertThat(streams.load(id).settings())
          .isEqualTo(new StreamSettings(options, null, attributes));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(a INT, b STRING, c INT, PRIMARY KEY (B, a))",
        "(a INT, b STRING, c INT) TBLPROPERTIES ('primary-key' = 'b;a')"
      })
  void aPrimaryKeySurvivesShowCreateTable(String definition) {
    sql("CREATE TABLE lake.default.keyed_ddl " + definition);
    String shown = sql("SHOW CREATE TABLE lake.default.keyed_ddl").get(0);
    sql("DROP TABLE lake.default.keyed_ddl");

    sql(shown);

    assertThat(sql("SHOW TBLPROPERTIES lake.default.keyed_ddl")).contains("primary-key,b;a");
    sql("DROP TABLE lake.default.keyed_ddl");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          CREATE TABLE lake.ddl.t (a INT) PARTITIONED BY (a)          | 'partitions' and 'key.fields'
          CREATE TABLE lake.ddl.t (a INT) LOCATION '/nowhere'         | LOCATION
          CREATE TABLE lake.ddl.t (a INT) USING parquet               | USING parquet
          CREATE TABLE lake.ddl.t (a INT DEFAULT 1)                   | column 'a' a DEFAULT
          CREATE TABLE lake.ddl.t (a INT UNIQUE)                      | only constraint
          CREATE TABLE lake.ddl.t (a INT PRIMARY KEY, b INT) OPTIONS ('primary-key' 'b') | differ
          CREATE TABLE lake.ddl.t (a STRUCT<b: ARRAY<VARIANT>>)       | 'a.b.element' of type VARIANT
          CREATE TABLE lake.ddl.t (a VARCHAR(3))                      | Use STRING
          CREATE TABLE lake.ddl.t (a STRING COLLATE UTF8_LCASE)       | Use STRING
          CREATE TABLE lake.ddl.t (a INT) OPTIONS (partition '1')     | Unknown option 'partition'
          CREATE TABLE lake.ddl.`a b` (a INT)                         | stream name 'a b'
          CREATE TABLE lake.absent.t (a INT)                          | SCHEMA_NOT_FOUND
          CREATE TABLE lake.ddl.old (a INT)                           | ALREADY_EXISTS
          CREATE TABLE lake.ddl.t AS SELECT INTERVAL 1 DAY AS a       | column 'a' of type INTERVAL
          CREATE OR REPLACE TABLE lake.ddl.old AS SELECT 1 AS a       | Cannot replace
          REPLACE TABLE lake.ddl.old (a INT)                          | Cannot replace
          ALTER TABLE lake.ddl.old ADD COLUMN b INT DEFAULT 1         | a DEFAULT
          ALTER TABLE lake.ddl.old RENAME TO ddl.t                    | Cannot rename
          ALTER TABLE lake.ddl.old UNSET TBLPROPERTIES ('partitions') | Cannot unset
          ALTER TABLE lake.ddl.old UNSET TBLPROPERTIES ('fresh')      | Unknown option 'fresh'
          ALTER TABLE lake.ddl.old SET TBLPROPERTIES (partitions = 1) | Cannot reduce
          ALTER TABLE lake.ddl.old ADD CONSTRAINT k PRIMARY KEY (id)  | AddConstraint
          ALTER TABLE lake.ddl.old SET TBLPROPERTIES ('primary-key' 'id') | fixed at creation
          CREATE NAMESPACE lake.ddl.nested                            | do not nest
          CREATE NAMESPACE lake.placed LOCATION '/nowhere'            | LOCATION
          SELECT * FROM lake.ddl.absent                               | TABLE_OR_VIEW_NOT_FOUND
          SELECT * FROM lake.ddl.`not/a name`                         | TABLE_OR_VIEW_NOT_FOUND
          SELECT * FROM lake.ddl.old.deeper                           | TABLE_OR_VIEW_NOT_FOUND
          """)
  void refusesAndChangesNothing(String statement, String phrase) {
    StreamId old = StreamId.parse("ddl.old");
    StreamMetadata before = STREAMS.loadStream(old);
    assertRefused(statement, phrase);
    assertThat(STREAMS.listStreams("ddl")).containsExactly(old);
    assertThat(STREAMS.loadStream(old)).isEqualTo(before);
  }

  @Test
  void keepsTheStreamsOfTheDefaultNamespaceWhenItCannotBeDropped() {
    Lake.create("survivor", "id INT", 1);
    assertRefused("DROP NAMESPACE lake.default CASCADE", "every warehouse has it");
    assertThat(STREAMS.streamExists(StreamId.parse("survivor"))).isTrue();
  }

  @Test
  void refusesAnUnknownCatalogOption() {
    SparkSession spark = Lake.SPARK.newSession();
    spark.conf().set("spark.sql.catalog.lake.warehose", "x");
    assertThatThrownBy(() -> spark.sql("SHOW NAMESPACES IN lake"))
        .hasMessageContaining("Unknown option 'warehose'");
  }
}
