package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.assertRefused;
import static dev.lakestream.spark.Lake.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AlterColumnsTest {
  @Test
  void oldAndNewRecordsReadAsTheNewColumnsAtEveryDepth() {
    sql(
        "CREATE TABLE lake.default.changing (id INT, gone STRING, price DECIMAL(5,2), items ARRAY<STRUCT<sku: STRING, n: INT, old: INT>>)");
    sql("INSERT INTO lake.default.changing VALUES (1, 'x', 9.99, array(struct('a', 2, 3)))");
    Lake.compact("changing");
    for (String change :
        List.of(
            "DROP COLUMNS gone, items.element.old",
            "RENAME COLUMN items.element.sku TO code",
            "ALTER COLUMN items.element.n TYPE BIGINT",
            "ALTER COLUMN price TYPE DECIMAL(30,2)",
            "ALTER COLUMN ID COMMENT 'the id'",
            "ADD COLUMNS (gone INT FIRST, items.element.note STRING AFTER code)")) {
      sql("ALTER TABLE lake.default.changing " + change);
    }
    sql(
        "INSERT INTO lake.default.changing VALUES (7, 2, 12345678901234567890.5, array(struct('b', 'new', 5000000000)))");

    for (int pass = 0; pass < 2; pass++) {
      assertThat(
              sql(
                  "SELECT gone, id, price, to_json(items) FROM lake.default.changing WHERE price > 1 ORDER BY id"))
          .containsExactly(
              "null,1,9.99,[{\"code\":\"a\",\"n\":2}]",
              "7,2,12345678901234567890.50,[{\"code\":\"b\",\"note\":\"new\",\"n\":5000000000}]");
      Lake.compact("changing");
    }
    assertThat(sql("DESCRIBE lake.default.changing"))
        .containsSubsequence("gone,int,null", "id,int,the id");
    assertRefused(
        "ALTER TABLE lake.default.changing ALTER COLUMN id TYPE STRING", "'id' from INT to STRING");
  }

  @Test
  void aColumnThatFlinksWatermarkUsesIsLeftToFlink() {
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(Lake.OPTIONS))) {
      warehouse
          .streams()
          .create(
              StreamId.parse("watermarked"),
              new StreamSpec(
                  ColumnParser.parse("id INT, ts TIMESTAMP(3)"),
                  Map.of(),
                  null,
                  Map.of("flink.v1.watermark.expression", "`ts`")));
    }

    assertRefused(
        "ALTER TABLE lake.default.watermarked DROP COLUMN ts", "'ts'", "Alter it from Flink");
    sql("ALTER TABLE lake.default.watermarked RENAME COLUMN id TO n");
  }
}
