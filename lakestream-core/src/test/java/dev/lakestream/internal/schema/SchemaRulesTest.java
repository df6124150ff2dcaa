package dev.lakestream.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.testing.RandomRows;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaRulesTest {
  @Property(seed = "1", tries = 200)
  void icebergFindsEveryAllowedColumnUnderItsId(@ForAll long seed) {
    List<Column> columns = StreamSchema.create(RandomRows.columns(new Random(seed))).tableColumns();
    var iceberg = IcebergSchemas.of(columns);
    for (Column column : columns) {
      assertThat(iceberg.findColumnName(column.id())).isEqualTo(column.name());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          _Stream_x INT | are reserved
          _file INT | are reserved
          a INT, A INT | two columns named 'A'
          r ROW<a INT, A INT> | two columns named 'r.A'
          r ROW<a INT>, `r.a` INT | two columns named 'r.a'
          a DECIMAL(39,0) | precision of 1 to 38
          a DECIMAL(0,0) | precision of 1 to 38
          a ARRAY<DECIMAL(2,3)> | 'a.element' of type DECIMAL(2,3)
          a TIME(6) | use TIME(3)
          a TIMESTAMP_LTZ(9) | use TIMESTAMP_LTZ(6)
          a MAP<ARRAY<INT>, INT> | key cannot be nested
          """)
  void refuses(String columns, String reason) {
    assertThatThrownBy(() -> StreamSchema.parse(columns))
        .isInstanceOf(LakestreamException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void refusesWhatOnlyCodeCanDeclare() {
    assertThatThrownBy(() -> StreamSchema.create(List.of())).hasMessageContaining("no fields");
    assertThatThrownBy(() -> create("r", ColumnType.row(List.of())))
        .hasMessageContaining("'r' with no fields");
    assertThatThrownBy(() -> create("", ColumnType.INT)).hasMessageContaining("empty field name");
    assertThatThrownBy(() -> create("t", ColumnType.of(Kind.TIMESTAMP, -1)))
        .hasMessageContaining("TIMESTAMP(-1)");
  }

  private static StreamSchema create(String name, ColumnType type) {
    return StreamSchema.create(List.of(Column.of(name, type, true)));
  }
}
