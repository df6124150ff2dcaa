package dev.lakestream.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetVectorWriterTest {
  private Fixture store;

  @BeforeEach
  void open(@TempDir Path root) {
    store = new Fixture(root);
  }

  @Test
  void closingWithoutFinishingLeavesNothing() {
    List<Column> columns = Fixture.columns("n INT");
    try (var writer = new ParquetVectorWriter(store, Fixture.KEY, columns, 1)) {
      writer.write(Fixture.rows(columns, 10, new Random(1)));
    }
    assertThat(store.list("data")).isEmpty();
  }

  @Test
  void rowGroupsAndTheEstimateAreNearTheRealSize() {
    List<Column> columns = Fixture.columns("n BIGINT, small TINYINT, s STRING, tags ARRAY<INT>");
    ParquetObject file;
    try (var writer = new ParquetVectorWriter(store, Fixture.KEY, columns, 1 << 20)) {
      writer.write(Fixture.rows(columns, 120_000, new Random(1)));
      long estimate = writer.sizeInBytes();
      assertThat(writer.rowCount()).isEqualTo(120_000);
      file = writer.finish(Map.of());
      assertThat(estimate).isCloseTo(file.size(), withinPercentage(20));
    }
    List<BlockMetaData> groups = ParquetFooters.read(store, file).getBlocks();
    assertThat(groups.subList(0, groups.size() - 1))
        .isNotEmpty()
        .allSatisfy(
            group ->
                assertThat(group.getCompressedSize()).isCloseTo(1 << 20, withinPercentage(35)));
  }

  @Test
  void aWideDecimalMayBePadded() {
    List<Column> columns = Fixture.columns("wide DECIMAL(19,0)");
    BytesVector values = new BytesVector(2);
    values.append(HexFormat.of().parseHex("ff".repeat(15) + "7f"));
    values.append(HexFormat.of().parseHex("00".repeat(15) + "80"));

    ParquetObject file = store.write(columns, Fixture.withOffsets(values), 1);

    assertThat(store.read(file, columns)).containsExactly(List.of(0L, "ff7f"), List.of(3L, "0080"));
  }

  @Test
  void aValueThatDoesNotFitFailsTheFile() {
    LongVector nothing = new LongVector(1);
    nothing.appendNull();
    BytesVector huge = new BytesVector(1);
    huge.append(BigInteger.ONE.shiftLeft(71).toByteArray());

    assertRefused("n INT NOT NULL", nothing, "the value is null");
    assertRefused("n INT", LongVector.repeating(1L << 31, 1), "2147483648 does not fit");
    assertRefused("n DECIMAL(19,0)", huge, "too many digits");
  }

  private void assertRefused(String column, ValueVector values, String cause) {
    try (var writer = new ParquetVectorWriter(store, Fixture.KEY, Fixture.columns(column))) {
      assertThatThrownBy(() -> writer.write(Fixture.withOffsets(values)))
          .hasFieldOrPropertyWithValue("kind", LakestreamException.Kind.INVALID)
          .hasMessageContainingAll("'n'", cause);
      assertThatThrownBy(() -> writer.finish(Map.of())).isInstanceOf(IllegalStateException.class);
    }
  }
}
