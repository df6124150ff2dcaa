package dev.lakestream.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.Vectors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetDamageTest {
  private static final List<Column> COLUMNS = Fixture.columns("tags ARRAY<BOOLEAN>, n TINYINT");
  private static final StructVector ROWS = Fixture.rows(COLUMNS, 50, new Random(1));

  private Fixture store;
  private ParquetObject file;
  private byte[] bytes;

  @BeforeEach
  void write(@TempDir Path root) {
    store = new Fixture(root);
    file = store.write(COLUMNS, ROWS, 1);
    bytes = store.get(file.key());
  }

  @Test
  void noFlippedBitGivesAWrongRow() throws IOException {
    List<Object> expected = Vectors.toJava(ROWS);
    assertThat(store.read(file, COLUMNS)).isEqualTo(expected);
    int noticed = 0;
    for (int position = 0; position < bytes.length; position++) {
      byte[] damaged = bytes.clone();
      damaged[position] ^= (byte) (1 << position % 8);
      Files.write(store.path(), damaged);
      try {
        assertThat(store.read(file, COLUMNS)).isEqualTo(expected);
      } catch (LakestreamException e) {
        assertThat(e.kind()).isEqualTo(LakestreamException.Kind.CORRUPT);
        noticed++;
      }
    }
    // The rest is in page indexes, which we do not read.
    assertThat(noticed).isGreaterThan(bytes.length * 3 / 4);
  }

  @Test
  void pageChecksumsGuardAFileWithoutASeal() {
    ByteBuffer content = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    content.putInt(bytes.length - 12 - content.getInt(bytes.length - 8), 0);
    store.put(file.key(), bytes);
    assertThat(store.read(file, COLUMNS)).isEqualTo(Vectors.toJava(ROWS));

    BlockMetaData group = ParquetFooters.read(store, file).getBlocks().get(0);
    bytes[(int) group.getColumns().get(1).getStartingPos() - 1] ^= 1;
    store.put(file.key(), bytes);
    assertCorrupt(file, "CRC");
  }

  @Test
  void aTruncatedFileIsCorrupt() {
    store.put(file.key(), Arrays.copyOf(bytes, 100));

    assertCorrupt(file, "damaged");
    assertCorrupt(new ParquetObject(file.key(), 100, 50), "magic number");
    assertCorrupt(new ParquetObject(file.key(), 3, 50), "too short");
  }

  @Test
  void anotherRowCountIsCorrupt() {
    assertCorrupt(new ParquetObject(file.key(), file.size(), 51), "it has 50 rows, not 51");
  }

  @Test
  void aFileDeletedDuringAReadStaysNotFound() {
    List<Column> columns = Fixture.columns("s STRING");
    ParquetObject large =
        store.writeGroups(columns, Fixture.rows(columns, 20_000, new Random(1)), 1000);
    try (var reader =
        new ParquetVectorReader(store, Runnable::run, large, columns, 0, 99_000, Filter.ALL)) {
      store.delete(large.key());
      assertThat(reader.next().size()).isEqualTo(1000);
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThatThrownBy(reader::next)
            .hasFieldOrPropertyWithValue("kind", LakestreamException.Kind.NOT_FOUND);
      }
    }
    assertThatThrownBy(() -> ParquetFooters.read(store, large))
        .hasFieldOrPropertyWithValue("kind", LakestreamException.Kind.NOT_FOUND);
  }

  private void assertCorrupt(ParquetObject object, String cause) {
    assertThatThrownBy(() -> store.read(object, COLUMNS))
        .hasFieldOrPropertyWithValue("kind", LakestreamException.Kind.CORRUPT)
        .hasMessageContainingAll(store.uri(object.key()), cause, "Restore the object");
  }
}
