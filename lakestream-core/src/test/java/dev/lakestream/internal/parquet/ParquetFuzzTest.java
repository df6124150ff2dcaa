package dev.lakestream.internal.parquet;

import com.github.luben.zstd.Zstd;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.Fuzz;
import dev.lakestream.testing.Mutations;
import dev.lakestream.testing.Overlay;
import dev.lakestream.testing.ScratchWarehouse;
import dev.lakestream.testing.Vectors;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

@PropertyDefaults(tries = 3, shrinking = ShrinkingMode.OFF)
class ParquetFuzzTest {
  private static final String KEY = "file.parquet";
  private static final int ROWS = 60;

  private static void withFile(long seed, BiConsumer<byte[], Fuzz.Decoder> test) {
    Random random = new Random(seed);
    List<Column> columns = Fixture.randomColumns(random);
    try (ScratchWarehouse scratch = new ScratchWarehouse()) {
      ObjectStore store = scratch.warehouse.storage().objects();
      try (ParquetVectorWriter writer = new ParquetVectorWriter(store, KEY, columns, 1 << 20)) {
        writer.write(Fixture.rows(columns, ROWS, random));
        writer.finish(Append.toFooter(List.of(new Append("a", 0, 5), new Append("b", 90, 4))));
      }
      Overlay overlay = new Overlay(scratch.warehouse.storage());
      test.accept(
          store.get(KEY), overlay.reading(KEY, () -> read(overlay.storage.objects(), columns)));
    }
  }

  private static Object read(ObjectStore store, List<Column> columns) {
    ParquetObject file = new ParquetObject(KEY, store.findSize(KEY).orElseThrow(), ROWS);
    List<Object> read = new ArrayList<>();
    // From the middle, so that values are skipped too.
    try (var reader =
        new ParquetVectorReader(store, Runnable::run, file, columns, 20, 170, Filter.ALL)) {
      for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
        read.addAll(Vectors.toJava(batch));
      }
    }
    read.add(
        Append.fetchAll(
            store, new CompactedRange(0, 0, 0, 180, 0, file, null, List.of(), 1, 0, 0, 2, 0, 0)));
    return read;
  }

  @Property(seed = "1")
  void aFileIsAsWrittenOrRefused(@ForAll long seed) {
    withFile(
        seed,
        (file, reader) ->
            new Fuzz("Parquet file", seed, 100)
                .naming(KEY)
                .guarded()
                .run(file, Mutations::once, reader));
  }

  @Property(seed = "2")
  void aSoundSealOnAnyFooterDoesNoHarm(@ForAll long seed) {
    withFile(
        seed,
        (file, reader) ->
            new Fuzz("Parquet footer, seal repaired", seed, 150)
                .naming(KEY)
                .run(file, ParquetFuzzTest::inTheFooter, reader));
  }

  @Property(seed = "3")
  void norDoPagesWithNoChecksums(@ForAll long seed) {
    withFile(
        seed,
        (file, reader) ->
            new Fuzz("Parquet pages, checksums repaired", seed, 150)
                .naming(KEY)
                .run(file, ParquetFuzzTest::inAPage, reader));
  }

  private static ByteBuffer numbers(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static int footerStart(byte[] file) {
    return file.length - 8 - numbers(file).getInt(file.length - 8);
  }

  private static byte[] withFooter(byte[] file, byte[] footer) {
    int start = footerStart(file);
    byte[] changed = Mutations.splice(file, start, file.length - 8 - start, footer);
    return numbers(changed)
        .putInt(start - 8, Seal.checksum(ByteBuffer.wrap(footer)))
        .putInt(changed.length - 8, footer.length)
        .array();
  }

  private static byte[] inTheFooter(byte[] file, Random random) {
    return withFooter(
        file,
        Mutations.several(Arrays.copyOfRange(file, footerStart(file), file.length - 8), random));
  }

  /** Writes the file again with no compression, CRCs or seal, and one page or header damaged. */
  private static byte[] inAPage(byte[] file, Random random) {
    try {
      int start = footerStart(file);
      FileMetaData footer =
          Util.readFileMetaData(new ByteArrayInputStream(file, start, file.length - start));
      List<ColumnChunk> chunks = footer.getRow_groups().get(0).getColumns();
      int victim = random.nextInt(chunks.size());
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      out.write(file, 0, 4);
      for (int index = 0; index < chunks.size(); index++) {
        ColumnMetaData chunk = chunks.get(index).getMeta_data();
        byte[] pages = plainPages(file, chunk);
        chunk.unsetDictionary_page_offset();
        chunk
            .setCodec(CompressionCodec.UNCOMPRESSED)
            .setData_page_offset(out.size())
            .setTotal_compressed_size(pages.length);
        out.write(index == victim ? Mutations.inPlace(pages, random) : pages);
      }
      int footerStart = out.size();
      Util.writeFileMetaData(footer, out);
      out.write(numbers(new byte[8]).putInt(out.size() - footerStart).put(file, 0, 4).array());
      return out.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] plainPages(byte[] file, ColumnMetaData chunk) throws IOException {
    long start =
        chunk.isSetDictionary_page_offset()
            ? chunk.getDictionary_page_offset()
            : chunk.getData_page_offset();
    InputStream in =
        new ByteArrayInputStream(file, (int) start, (int) chunk.getTotal_compressed_size());
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    while (in.available() > 0) {
      PageHeader header = Util.readPageHeader(in);
      byte[] stored = in.readNBytes(header.getCompressed_page_size());
      byte[] page =
          chunk.getCodec() == CompressionCodec.ZSTD
              ? Zstd.decompress(stored, header.getUncompressed_page_size())
              : stored;
      header.setCompressed_page_size(page.length).unsetCrc();
      Util.writePageHeader(header, out);
      out.write(page);
    }
    return out.toByteArray();
  }
}
