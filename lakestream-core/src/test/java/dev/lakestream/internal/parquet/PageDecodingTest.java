package dev.lakestream.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.testing.Vectors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;

/** Holds our decoding of pages equal to that of Parquet's library. */
@PropertyDefaults(shrinking = ShrinkingMode.OFF)
class PageDecodingTest {
  private Path root;
  private Fixture store;

  @BeforeProperty
  void open() throws IOException {
    root = Files.createTempDirectory("parquet");
    store = new Fixture(root);
  }

  @AfterProperty
  void clean() {
    org.assertj.core.util.Files.delete(root.toFile());
  }

  @Property(seed = "1", tries = 300)
  @SuppressWarnings("deprecation") // The plain way to a page's bytes.
  void runsAreThoseOfParquetsDecoder(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    int width = random.nextInt(33);
    int count = 1 + random.nextInt(3000);
    byte[] bytes;
    try (var encoder =
        new RunLengthBitPackingHybridEncoder(width, 64, 1 << 20, new HeapByteBufferAllocator())) {
      int changeOdds = 1 + random.nextInt(20);
      for (int i = 0, value = 0; i < count; i++) {
        value = random.nextInt(changeOdds) == 0 ? (int) random.nextLong(1L << width) : value;
        encoder.writeInt(value);
      }
      bytes = encoder.toBytes().toByteArray();
    }
    var decoder =
        new RunLengthBitPackingHybridDecoder(
            width, ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes)));
    int[] expected = new int[count];
    for (int i = 0; i < count; i++) {
      expected[i] = decoder.readInt();
    }

    HybridRuns runs = new HybridRuns(ByteBuffer.wrap(bytes), width);
    for (int at = 0; at < count; ) {
      int[] read = new int[1 + random.nextInt(Math.min(700, count - at))];
      assertThat(Arrays.copyOfRange(expected, at, at + runs.countEqual(read.length)))
          .containsOnly(runs.peek());
      if (random.nextBoolean()) {
        runs.skip(read.length);
      } else {
        runs.read(read, read.length);
        assertThat(read).isEqualTo(Arrays.copyOfRange(expected, at, at + read.length));
      }
      at += read.length;
    }
  }

  @Property(seed = "2", tries = 40)
  void anyPagesOfParquetsWriterGiveTheRowsThatItsReaderDoes(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<Column> columns = Fixture.randomColumns(random);
    StructVector rows = rowsWithRepeats(columns, random);
    store.write(columns, rows, Long.MAX_VALUE);
    List<Group> groups = readWithParquet();

    ParquetObject file = writeWithParquet(columns, groups, random, true);

    List<Object> expected = Vectors.toJava(rows);
    int from = random.nextInt(rows.size());
    int until = from + random.nextInt(rows.size() - from + 1);
    assertThat(readWithParquet()).hasToString(groups.toString());
    assertThat(store.read(file, columns)).isEqualTo(expected);
    assertThat(Fixture.toJava(store.batches(file, columns, 3L * from, 3L * until)))
        .isEqualTo(expected.subList(from, until));
  }

  /** With no checksum nothing can vouch for the values, but a failure must still be a clear one. */
  @Property(seed = "3", tries = 10)
  void damageThatNoChecksumCatchesNamesTheFile(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<Column> columns = Fixture.randomColumns(random);
    store.write(columns, rowsWithRepeats(columns, random), Long.MAX_VALUE);
    ParquetObject file = writeWithParquet(columns, readWithParquet(), random, false);
    byte[] bytes = Files.readAllBytes(store.path());
    BlockMetaData group = ParquetFooters.read(store, file).getBlocks().get(0);

    List<LakestreamException> failures = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      byte[] damaged = bytes.clone();
      int position = (int) (group.getStartingPos() + random.nextLong(group.getCompressedSize()));
      damaged[position] ^= (byte) (1 + random.nextInt(255));
      Files.write(store.path(), damaged);
      try {
        store.batches(file, columns, 0, Long.MAX_VALUE);
      } catch (LakestreamException e) {
        failures.add(e);
      }
    }

    assertThat(failures)
        .isNotEmpty()
        .allMatch(failure -> failure.kind() == LakestreamException.Kind.CORRUPT)
        .allMatch(failure -> failure.getMessage().contains(store.uri(file.key())));
  }

  /** Repeats make runs, and dictionaries that are worth keeping. */
  private static StructVector rowsWithRepeats(List<Column> columns, Random random) {
    StructVector distinct = Fixture.rows(columns, 1 + random.nextInt(100), random);
    int[] picks = random.ints(1 + random.nextInt(400), 0, distinct.size()).toArray();
    Arrays.sort(picks, 0, random.nextInt(picks.length));
    return Fixture.withOffsets(
        IntStream.range(1, columns.size())
            .mapToObj(field -> distinct.field(field).select(picks))
            .toArray(ValueVector[]::new));
  }

  private ParquetObject writeWithParquet(
      List<Column> columns, List<Group> groups, Random random, boolean checksums)
      throws IOException {
    // The library's readers of the second version's encodings trust the counts in a page.
    boolean second = checksums && random.nextBoolean();
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(store.path()))
            .withConf(new PlainParquetConfiguration())
            .withType(ParquetSchemas.of(columns))
            .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
            .withCodecFactory(new PageCodecs())
            .withCompressionCodec(CompressionCodecName.ZSTD)
            .withWriterVersion(second ? WriterVersion.PARQUET_2_0 : WriterVersion.PARQUET_1_0)
            .withByteStreamSplitEncoding(second && random.nextBoolean())
            .withDictionaryEncoding(random.nextInt(3) > 0)
            .withDictionaryPageSize(64 << random.nextInt(8))
            .withMinRowCountForPageSizeCheck(1)
            .withPageRowCountLimit(1 + random.nextInt(150))
            .withPageWriteChecksumEnabled(checksums)
            .build()) {
      for (Group group : groups) {
        writer.write(group);
      }
    }
    return new ParquetObject(Fixture.KEY, Files.size(store.path()), groups.size());
  }

  private List<Group> readWithParquet() throws IOException {
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new PageCodecs())
            .build();
    List<Group> groups = new ArrayList<>();
    try (var file = ParquetFileReader.open(new LocalInputFile(store.path()), options)) {
      MessageType schema = file.getFileMetaData().getSchema();
      for (PageReadStore pages; (pages = file.readNextRowGroup()) != null; ) {
        RecordReader<Group> reader =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long row = 0; row < pages.getRowCount(); row++) {
          groups.add(reader.read());
        }
      }
    }
    return groups;
  }
}
