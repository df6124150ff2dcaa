package dev.lakestream.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.testing.RandomRows;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnParserTest {
  @Property(seed = "1", tries = 300)
  void readsWhatColumnsPrint(@ForAll long seed) {
    List<Column> columns = RandomRows.columns(new Random(seed));
    assertThat(ColumnParser.parse(Column.toSql(columns))).isEqualTo(columns);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a integer not null,b binary | a INT NOT NULL, b BYTES
          a DECIMAL, b DECIMAL(5) | a DECIMAL(10,0), b DECIMAL(5,0)
          a TIME, b TIMESTAMP_NTZ | a TIME(0), b TIMESTAMP(6)
          größe STRUCT<`x``y` INT> | `größe` ROW<`x``y` INT>
          m MAP<STRING NOT NULL, INT NOT NULL> | m MAP<STRING, INT NOT NULL>
          """)
  void readsOtherSpellings(String written, String canonical) {
    assertThat(Column.toSql(ColumnParser.parse(written))).isEqualTo(canonical);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a INT, | expected a column name but found its end
          `a INT | expected a column name but found '`'
          a TEXT | expected one of the types
          a INT b INT | expected a comma but found 'b'
          a ARRAY<INT | expected '>'
          a DECIMAL(x) | expected a number
          a INT NOT | expected 'NULL'
          """)
  void refuses(String written, String reason) {
    assertThatThrownBy(() -> ColumnParser.parse(written))
        .isInstanceOf(LakestreamException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void refusesEndlessNestingBeforeTheStackOverflows() {
    assertThatThrownBy(() -> ColumnParser.parse("a " + "ARRAY<".repeat(50_000)))
        .hasMessageContaining("limit of 32 levels");
  }
}
