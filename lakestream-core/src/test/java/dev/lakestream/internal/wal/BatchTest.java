package dev.lakestream.internal.wal;

import static dev.lakestream.internal.wal.Batches.around;
import static dev.lakestream.internal.wal.Batches.body;
import static dev.lakestream.internal.wal.Batches.kafkas;
import static dev.lakestream.internal.wal.Batches.ours;
import static dev.lakestream.internal.wal.Batches.read;
import static dev.lakestream.internal.wal.Batches.sample;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.github.luben.zstd.Zstd;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.vector.ByteBuilder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG.Bits;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.xerial.snappy.Snappy;

class BatchTest {
  @Provide
  Arbitrary<List<SimpleRecord>> records() {
    return Batches.records();
  }

  @Property(seed = "1", tries = 100)
  void kafkaValidatesAndReadsOurBatches(
      @ForAll("records") List<SimpleRecord> records, @ForAll Compression compression) {
    WalEntry entry = ours(records, compression);
    LongSummaryStatistics times =
        records.stream().mapToLong(SimpleRecord::timestamp).summaryStatistics();
    assertThat(entry.recordCount()).isEqualTo(records.size());
    assertThat(entry.minTimestamp()).isEqualTo(times.getMin());
    assertThat(entry.maxTimestamp()).isEqualTo(times.getMax());

    var batch = MemoryRecords.readableRecords(ByteBuffer.wrap(entry.payload())).firstBatch();
    batch.ensureValid();
    assertThat(batch.sizeInBytes()).isEqualTo(entry.payload().length);
    assertThat(batch.compressionType().name()).isEqualTo(compression.name());
    List<SimpleRecord> seen = new ArrayList<>();
    for (var record : batch) {
      assertThat(record.offset()).isEqualTo(seen.size());
      seen.add(new SimpleRecord(record));
    }
    assertThat(seen).isEqualTo(records);
  }

  @Property(seed = "2", tries = 100)
  void ourBatchesAreKafkasByteForByteOnceDecompressed(
      @ForAll("records") List<SimpleRecord> records, @ForAll Compression compression) {
    byte[] ours = ours(records, compression).payload();
    byte[] body = body(ours);
    BatchHeader header = BatchHeader.read(ours, 0, ours.length);
    byte[] plain = BatchCodecs.decompress(header.codec(), body, 0, body.length);

    ByteBuffer uncompressed = ByteBuffer.allocate(BatchHeader.BYTES + plain.length);
    uncompressed.put(ours, 0, BatchHeader.BYTES).put(plain);
    uncompressed.putInt(8, uncompressed.capacity() - 12).put(22, (byte) (ours[22] & ~7));
    assertThat(Batches.withNewCrc(uncompressed.array()))
        .isEqualTo(kafkas(records, CompressionType.NONE));
  }

  @Property(seed = "3", tries = 150)
  void readsKafkasBatchesInEveryCodec(
      @ForAll("records") List<SimpleRecord> records, @ForAll CompressionType type) {
    assertThat(read(kafkas(records, type))).isEqualTo(records);
  }

  @Property(seed = "4", tries = 50)
  void aBuilderStartsAfreshAfterEachBatch(
      @ForAll("records") List<SimpleRecord> first,
      @ForAll("records") List<SimpleRecord> second,
      @ForAll Compression compression) {
    BatchBuilder builder = new BatchBuilder();
    first.forEach(record -> Batches.append(builder, record));
    WalEntry firstEntry = builder.finish(compression);
    assertThatIllegalStateException().isThrownBy(() -> builder.finish(compression));

    second.forEach(record -> Batches.append(builder, record));
    assertThat(builder.recordCount()).isEqualTo(second.size());
    assertThat(builder.sizeInBytes()).isEqualTo(body(kafkas(second, CompressionType.NONE)).length);
    assertThat(builder.finish(compression))
        .usingRecursiveComparison()
        .isEqualTo(ours(second, compression));
    assertThat(read(firstEntry.payload())).isEqualTo(first);
  }

  @Property(seed = "5")
  void roundTripsSizesAroundABlocksEnd(@ForAll Compression compression) {
    for (int size = 65_520; size < 65_530; size++) {
      for (int distinctValues : new int[] {1, 256}) {
        var records = List.of(new SimpleRecord(5L, Batches.bytes(size, distinctValues)));
        assertThat(read(ours(records, compression).payload())).isEqualTo(records);
      }
    }
  }

  @Property(seed = "6")
  void readsTheBestCompressionThereIs(@ForAll Compression compression) {
    var records = List.of(new SimpleRecord(5L, new byte[16 << 20]));
    assertThat(read(ours(records, compression).payload())).isEqualTo(records);
  }

  @Example
  void keepsTimesBeforeTheEpoch() {
    BatchBuilder builder = new BatchBuilder();
    builder.append(7, null, 0, null, 0, List.of());
    builder.append(-86_400_000, null, 0, null, 0, List.of());
    byte[] payload = builder.finish(Compression.LZ4).payload();
    var batch = new BatchReader(payload, 0, payload.length, 0).next();
    assertThat(batch.timestamps().get(0)).isEqualTo(7_000);
    assertThat(batch.timestamps().get(1)).isEqualTo(-86_400_000_000L);
  }

  @Example
  void aRefusedRecordLeavesTheBatchIntact() {
    BatchBuilder builder = new BatchBuilder();
    sample(2).forEach(record -> Batches.append(builder, record));
    assertThatExceptionOfType(LakestreamException.class)
        .isThrownBy(() -> builder.append(Long.MIN_VALUE, null, 0, null, 0, List.of()))
        .withMessageContaining("timestamp");
    byte[] half = new byte[BatchReader.MAX_BATCH_BYTES / 2];
    assertThatExceptionOfType(LakestreamException.class)
        .isThrownBy(() -> builder.append(1, half, half.length, half, half.length, List.of()))
        .withMessageContaining("limit");
    assertThat(builder.finish(Compression.LZ4))
        .usingRecursiveComparison()
        .isEqualTo(ours(sample(2), Compression.LZ4));
  }

  @Example
  void theBrokersTimeOverridesTheRecords() {
    MemoryRecordsBuilder builder =
        MemoryRecords.builder(
            ByteBuffer.allocate(1024),
            (byte) 2,
            Batches.codec(CompressionType.LZ4),
            TimestampType.LOG_APPEND_TIME,
            0L,
            77_000L);
    sample(3).forEach(builder::append);
    assertThat(read(Utils.toArray(builder.build().buffer())))
        .extracting(SimpleRecord::timestamp)
        .containsExactly(77_000L, 77_000L, 77_000L);
  }

  @Example
  void skipsOnlyWholeBatches() {
    List<SimpleRecord> records = sample(9);
    ByteBuilder data = new ByteBuilder(0);
    data.write(new byte[5]);
    for (int first = 0; first < 9; first += 3) {
      data.write(ours(records.subList(first, first + 3), Compression.LZ4).payload());
    }
    int length = data.size() - 5;
    data.write(new byte[5]);

    for (int offset = 98; offset < 112; offset++) {
      BatchReader reader = new BatchReader(data.array(), 5, length, 100);
      reader.skipTo(offset);
      int skipped = (offset - 100) / 3 * 3;
      assertThat(reader.nextOffset()).isEqualTo(100 + skipped);
      assertThat(read(reader)).isEqualTo(records.subList(skipped, 9));
    }
  }

  @Example
  void skippingDoesNotDecompress() {
    byte[] batch = around(new byte[9], CompressionType.ZSTD, 4);
    BatchReader reader = new BatchReader(batch, 0, batch.length, 0);
    reader.skipTo(4);
    assertThat(reader.next()).isNull();
  }

  @Example
  void readsSeveralZstdFramesThatEachGiveASize() {
    byte[] plain = body(kafkas(sample(5), CompressionType.NONE));
    ByteArrayOutputStream frames = new ByteArrayOutputStream();
    frames.writeBytes(Zstd.compress(Arrays.copyOf(plain, 10)));
    frames.writeBytes(Zstd.compress(Arrays.copyOfRange(plain, 10, plain.length)));
    assertThat(read(around(frames.toByteArray(), CompressionType.ZSTD, 5))).isEqualTo(sample(5));
  }

  @Example
  void readsABareSnappyBlock() throws IOException {
    byte[] block = Snappy.compress(body(kafkas(sample(5), CompressionType.NONE)));
    assertThat(read(around(block, CompressionType.SNAPPY, 5))).isEqualTo(sample(5));
  }

  @Example
  void agreesWithLz4sOwnFrameStreams() throws IOException {
    List<SimpleRecord> records = sample(600);
    byte[] plain = body(kafkas(records, CompressionType.NONE));
    byte[] ours = body(ours(records, Compression.LZ4).payload());
    try (InputStream in = new LZ4FrameInputStream(new ByteArrayInputStream(ours))) {
      assertThat(in.readAllBytes()).isEqualTo(plain);
    }

    ByteArrayOutputStream theirs = new ByteArrayOutputStream();
    Bits[] flags = {Bits.BLOCK_INDEPENDENCE, Bits.BLOCK_CHECKSUM, Bits.CONTENT_CHECKSUM};
    try (OutputStream out = new LZ4FrameOutputStream(theirs, BLOCKSIZE.SIZE_256KB, flags)) {
      out.write(plain);
    }
    assertThat(read(around(theirs.toByteArray(), CompressionType.LZ4, 600))).isEqualTo(records);
  }
}
