package dev.lakestream.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.testing.Vectors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetVectorReaderTest {
  private static final List<Column> COLUMNS =
      Fixture.columns("a BIGINT, r ROW<x BIGINT, y STRING>, tags ARRAY<STRING>, b BIGINT");
  private static final StructVector ROWS = Fixture.rows(COLUMNS, 30_000, new Random(1));

  private Fixture store;

  @BeforeEach
  void open(@TempDir Path root) {
    store = new Fixture(root);
  }

  @Test
  void aRangeSpansPagesAndBatches() {
    ParquetObject file = store.write(COLUMNS, ROWS, Long.MAX_VALUE);

    List<StructVector> batches = store.batches(file, COLUMNS, 3 * 15_000, 3 * 25_000);

    assertThat(batches).extracting(StructVector::size).containsExactly(4096, 4096, 1808);
    assertThat(Fixture.toJava(batches)).isEqualTo(Vectors.toJava(ROWS).subList(15_000, 25_000));
  }

  @Test
  void onlyWantedChunksOfWantedRowGroupsAreFetched() {
    ParquetObject file = store.writeGroups(COLUMNS, ROWS, 1000);
    List<BlockMetaData> groups = ParquetFooters.read(store, file).getBlocks();
    ColumnType row = COLUMNS.get(2).type();
    Column onlyX = COLUMNS.get(2).withType(row.withChildren(row.children().subList(0, 1)));
    List<Column> wanted = List.of(COLUMNS.get(4), onlyX, COLUMNS.get(1));

    assertThat(dataRequests(file, COLUMNS, 3000, 6000))
        .containsExactly(chunks(groups.get(1), 0, 5));
    // The lower bound cuts the first of these row groups, so its offsets are needed.
    assertThat(dataRequests(file, wanted, 3001, 9000))
        .containsExactly(
            chunks(groups.get(1), 0, 2),
            chunks(groups.get(1), 5, 5),
            chunks(groups.get(2), 1, 2),
            chunks(groups.get(2), 5, 5));
    assertThat(dataRequests(file, List.of(), 0, Long.MAX_VALUE)).isEmpty();
    assertThat(dataRequests(file, COLUMNS, 2998, 3000)).isEmpty();
  }

  private List<Fixture.Request> dataRequests(
      ParquetObject file, List<Column> wanted, long from, long until) {
    store.requests.clear();
    assertThat(
            store.batches(file, wanted, from, until).stream().mapToLong(StructVector::size).sum())
        .isEqualTo(
            LongStream.range(0, ROWS.size()).filter(i -> 3 * i >= from && 3 * i < until).count());
    return store.requests.stream().skip(1).toList();
  }

  private static Fixture.Request chunks(BlockMetaData group, int first, int last) {
    List<ColumnChunkMetaData> chunks = group.getColumns().subList(first, last + 1);
    return new Fixture.Request(
        chunks.get(0).getStartingPos(),
        (int) chunks.stream().mapToLong(ColumnChunkMetaData::getTotalSize).sum());
  }

  @Test
  void oneRowGroupIsReadAheadAndAStalledExecutorDoesNoHarm() {
    ParquetObject file = store.writeGroups(COLUMNS, ROWS, 1000);
    List<Runnable> queued = new ArrayList<>();
    try (var reader =
        new ParquetVectorReader(store, queued::add, file, COLUMNS, 0, 99_000, Filter.ALL)) {
      assertThat(reader.next().size()).isEqualTo(1000);
      assertThat(store.requests).hasSize(2);
      queued.forEach(Runnable::run);
      assertThat(store.requests).hasSize(3);
      assertThat(((LongVector) reader.next().field(0)).get(0)).isEqualTo(3000);
    }
    queued.forEach(Runnable::run);
    assertThat(store.requests).hasSize(3);
  }

  @Test
  void aRowGroupWithEveryOffsetIsCutWithoutReadingThem() {
    LongVector offsets = new LongVector(0);
    LongStream.range(100, 100 + ROWS.size()).forEach(offsets::append);
    StructVector rows = StructVector.wrap(List.of(offsets, ROWS.field(1)), ROWS.size());
    ParquetObject file = store.write(COLUMNS.subList(0, 2), rows, Long.MAX_VALUE);
    BlockMetaData group = ParquetFooters.read(store, file).getBlocks().get(0);
    store.requests.clear();

    List<StructVector> batches = store.batches(file, COLUMNS.subList(1, 2), 25_100, 25_200);

    assertThat(Vectors.toJava(batches.get(0).field(0)))
        .isEqualTo(Vectors.toJava(ROWS.field(1)).subList(25_000, 25_100));
    assertThat(store.requests.stream().skip(1)).isSubsetOf(chunks(group, 1, 1));
  }

  @Test
  void moreRowGroupsAreReadAheadAsAReadGoesOn() {
    ParquetObject file = store.writeGroups(COLUMNS, ROWS, 1000);
    List<Integer> requestCounts = new ArrayList<>();

    try (var reader =
        new ParquetVectorReader(store, Runnable::run, file, COLUMNS, 0, 99_000, Filter.ALL)) {
      for (int group = 1; group <= 4; group++) {
        reader.next();
        requestCounts.add(store.requests.size() - 1 - group);
      }
    }

    assertThat(requestCounts).containsExactly(1, 4, 8, 8);
  }

  @Test
  void largeValuesComeInBoundedBatches() {
    List<Column> columns = Fixture.columns("tags ARRAY<STRING>, blob BYTES");
    Random random = new Random(1);
    ValueVector tags = Fixture.rows(columns, 300, random).field(1);
    BytesVector blobs = new BytesVector(0);
    for (int row = 0; row < tags.size(); row++) {
      byte[] blob = new byte[row == 200 ? 20 << 20 : row > 100 ? 200_000 : 10];
      blob[random.nextInt(blob.length)] = (byte) row;
      blobs.append(blob);
    }
    ParquetObject file = store.write(columns, Fixture.withOffsets(tags, blobs), 16 << 20);

    int row = 0;
    for (StructVector batch : store.batches(file, columns, 0, Long.MAX_VALUE)) {
      BytesVector read = (BytesVector) batch.field(2);
      assertThat(batch.sizeInBytes() - read.length(batch.size() - 1)).isLessThan(8 << 20);
      assertThat(batch.field(1).size()).isEqualTo(batch.size());
      for (int i = 0; i < batch.size(); i++, row++) {
        assertThat(Vectors.toJava(batch.field(1), i)).isEqualTo(Vectors.toJava(tags, row));
        assertThat(Arrays.mismatch(read.copy(i), blobs.copy(row))).isEqualTo(-1);
      }
    }
    assertThat(row).isEqualTo(300);
  }
}
