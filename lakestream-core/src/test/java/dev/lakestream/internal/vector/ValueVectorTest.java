package dev.lakestream.internal.vector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.Vectors;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ValueVectorTest {
  @Property(seed = "1", tries = 300)
  void truncatedRowsLeaveNoTrace(@ForAll long seed) {
    Random random = new Random(seed);
    List<Column> columns = RandomRows.columns(random);
    StructVector wanted = RandomRows.rows(columns, 30, random);
    StructVector dropped = RandomRows.rows(columns, 3, random);
    StructVector copy = StructVector.of(columns, 0);
    for (int row = 0; row < wanted.size(); row++) {
      copy.appendFrom(dropped, random.nextInt(dropped.size()));
      copy.appendNull();
      copy.truncate(row);
      copy.appendFrom(wanted, row);
    }
    assertThat(Vectors.toJava(copy)).isEqualTo(Vectors.toJava(wanted));
    assertThat(copy.sizeInBytes()).isEqualTo(wanted.sizeInBytes());
    for (int field = 0; field < columns.size(); field++) {
      assertThat(copy.field(field).nullCount()).isEqualTo(wanted.field(field).nullCount());
    }
  }

  @Test
  void sharedBytesAreCopiedOnlyOnceASecondArrayComes() {
    byte[] page = {1, 2, 3};
    BytesVector vector = new BytesVector(0);
    vector.appendNulls(2);
    vector.appendShared(page, 1, 2);
    vector.appendShared(page, 0, 3);
    vector.appendNull();
    vector.appendShared(page, 0, 1);
    vector.truncate(5);
    assertThat(vector.data()).isSameAs(page);
    assertThat(vector.sizeInBytes()).isEqualTo(5 * 8 + 5);

    vector.appendShared(new byte[] {4}, 0, 1);

    assertThat(Vectors.toJava(vector)).containsExactly(null, null, "0203", "010203", null, "04");
    assertThat(vector.sizeInBytes()).isEqualTo(6 * 8 + 6);
    assertThat(page).containsExactly(1, 2, 3);
  }

  @Test
  void truncateDropsAnUnfinishedRowAndList() {
    StructVector rows = StructVector.of(ColumnParser.parse("n INT, a ARRAY<STRING>"), 0);
    rows.field(0).appendNull();
    ((BytesVector) ((ListVector) rows.field(1)).elements()).append(new byte[] {1});
    rows.truncate(0);
    assertThat(rows.sizeInBytes()).isZero();
    assertThat(rows.field(0).nullCount()).isZero();
  }
}
